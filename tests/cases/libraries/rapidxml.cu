// about: RapidXML parses a document: static tables and a pool; its numbers go through sscanf
// expect: runs
// hdpp: --infer --on-throw=trap
// needs: librapidxml-dev
#define RAPIDXML_STATIC_POOL_SIZE 512
#define RAPIDXML_DYNAMIC_POOL_SIZE 1024
#include <rapidxml/rapidxml.hpp>

#include "program.h"
unsigned long long compute(int seed) {
  char text[96];
  snprintf(text, sizeof text, "<path><to x='%d' y='2.5'/><to x='7' y='%g'>a &amp; b</to></path>", seed, seed / 8.0);
  rapidxml::xml_document<> document;
  document.parse<0>(text);
  unsigned long long hash = 0;
  for (auto *node = document.first_node()->first_node(); node; node = node->next_sibling()) {
    double y = 0;
    sscanf(node->first_attribute("y")->value(), "%lf", &y);
    hash = mixed_text(mixed(hash, atoi(node->first_attribute("x")->value()) + 8 * y), node->value());
  }
  return hash;
}
int main() { SAME_ON_BOTH_SIDES(16, compute); }
