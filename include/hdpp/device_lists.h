// The ring under `std::list`, on libstdc++'s nodes. The list's own node is part of it.
namespace __hdpp { namespace lists {

template <class Node> HDPP_HD void link(Node *first, Node *second) { first->_M_next = second, second->_M_prev = first; }

template <class Node> HDPP_HD void _M_hook(Node *node, Node *position) { link(position->_M_prev, node), link(node, position); }
template <class Node> HDPP_HD void _M_unhook(Node *node) { link(node->_M_prev, node->_M_next); }

template <class Node> HDPP_HD void _M_transfer(Node *position, Node *first, Node *end) {
  if (position == end || first == end) return;
  Node *const last = end->_M_prev;
  link(first->_M_prev, end);
  link(position->_M_prev, first), link(last, position);
}

template <class Node> HDPP_HD void _M_reverse(Node *list) {
  Node *node = list;
  do {
    Node *const next = node->_M_next;
    node->_M_next = node->_M_prev, node->_M_prev = next, node = next;
  } while (node != list);
}

template <class Node> HDPP_HD void swap(Node &one, Node &other) {
  Node spare;
  link(&spare, &spare);
  _M_transfer(&spare, one._M_next, &one), _M_transfer(&one, other._M_next, &other), _M_transfer(&other, spare._M_next, &spare);
}

} }
