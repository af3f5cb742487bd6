// The red-black tree under `std::map` and `std::set`, on libstdc++'s nodes.
// The header is red. Its parent is the root, and its left and right are the first and the last node.
namespace __hdpp { namespace trees {

template <class Node> HDPP_HD bool is_red(const Node *node) { return node && !node->_M_color; }
template <class Node> HDPP_HD void paint(Node *node, bool red) { node->_M_color = decltype(node->_M_color)(!red); }
template <class Node> HDPP_HD auto child(Node *node, bool right) -> decltype((node->_M_left)) {
  return right ? node->_M_right : node->_M_left;
}
template <class Node> HDPP_HD Node *outermost(Node *node, bool right) {
  while (child(node, right)) node = child(node, right);
  return node;
}

template <class Node> HDPP_HD Node *neighbour(Node *node, bool right) {
  if (child(node, right)) return outermost<Node>(child(node, right), !right);
  Node *parent = node->_M_parent;
  for (; node == child(parent, right); parent = parent->_M_parent) node = parent;
  // From the last node the climb passes the header, if the root has no child on that side.
  return child(node, right) == parent ? node : parent;
}
template <class Node> HDPP_HD Node *_Rb_tree_increment(Node *node) { return neighbour(node, true); }
template <class Node> HDPP_HD Node *_Rb_tree_decrement(Node *node) {
  const bool is_header = is_red(node) && node->_M_parent->_M_parent == node;
  return is_header ? node->_M_right : neighbour(node, false);
}

// Makes the parent of `old` hold `fresh`, which may be null.
template <class Node> HDPP_HD void replace(Node *old, Node *fresh, Node &header) {
  Node *const parent = old->_M_parent;
  (parent == &header ? header._M_parent : child(parent, parent->_M_right == old)) = fresh;
  if (fresh) fresh->_M_parent = parent;
}
template <class Node> HDPP_HD void adopt(Node *parent, bool right, Node *node) {
  child(parent, right) = node;
  if (node) node->_M_parent = parent;
}
// Moves the node down to that side.
template <class Node> HDPP_HD void rotate(Node *node, bool right, Node &header) {
  Node *const rising = child(node, !right);
  adopt(node, !right, child(rising, right));
  replace(node, rising, header);
  adopt(rising, right, node);
}

template <class Node, class Own> HDPP_HD void _Rb_tree_insert_and_rebalance(bool is_left, Own *added, Node *parent, Node &header) {
  Node *node = added;
  node->_M_parent = parent, node->_M_left = node->_M_right = nullptr;
  paint(node, true);
  if (parent == &header) {
    header._M_parent = header._M_left = header._M_right = node;
  } else {
    child(parent, !is_left) = node;
    if (parent == child(&header, !is_left)) child(&header, !is_left) = node;
  }
  while (node != header._M_parent && is_red(parent = node->_M_parent)) {
    Node *const grandparent = parent->_M_parent;
    const bool right = parent == grandparent->_M_right;
    Node *const uncle = child(grandparent, !right);
    paint(grandparent, true);
    if (is_red(uncle)) {
      paint(parent, false), paint(uncle, false);
      node = grandparent;
      continue;
    }
    if (node == child(parent, !right)) rotate(parent, right, header), parent = node;
    paint(parent, false);
    rotate(grandparent, !right, header);
    break;
  }
  paint(header._M_parent, false);
}

// The paths through `node`, which may be null, have one black node too few.
template <class Node> HDPP_HD void restore_height(Node *node, Node *parent, Node &header) {
  for (; node != header._M_parent && !is_red(node); node = parent, parent = parent->_M_parent) {
    const bool right = node != parent->_M_left;
    Node *sibling = child(parent, !right);
    if (is_red(sibling)) {
      paint(sibling, false), paint(parent, true);
      rotate(parent, right, header);
      sibling = child(parent, !right);
    }
    if (!is_red(sibling->_M_left) && !is_red(sibling->_M_right)) {
      paint(sibling, true);
      continue;
    }
    if (!is_red(child(sibling, !right))) {
      rotate(sibling, !right, header);
      sibling = child(parent, !right);
    }
    paint(sibling, is_red(parent)), paint(parent, false), paint(child(sibling, !right), false);
    return rotate(parent, right, header);
  }
  if (node) paint(node, false);
}

template <class Node, class Own> HDPP_HD Node *_Rb_tree_rebalance_for_erase(Own *erased, Node &header) {
  Node *const node = erased;
  // With two children, its successor takes its place and its colour.
  Node *const unlinked = node->_M_left && node->_M_right ? outermost(node->_M_right, false) : node;
  Node *const heir = unlinked->_M_left ? unlinked->_M_left : unlinked->_M_right, *parent = unlinked->_M_parent;
  const bool was_red = is_red(unlinked);
  replace(unlinked, heir, header);
  if (unlinked != node) {
    adopt(unlinked, false, node->_M_left), adopt(unlinked, true, node->_M_right);
    replace(node, unlinked, header);
    paint(unlinked, is_red(node));
    if (parent == node) parent = unlinked;
  }
  if (header._M_left == node) header._M_left = heir ? outermost(heir, false) : parent;
  if (header._M_right == node) header._M_right = heir ? outermost(heir, true) : parent;
  if (!was_red) restore_height(heir, parent, header);
  return node;
}

} }
