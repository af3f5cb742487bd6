// about: uthash, whose hash table is all macros
// expect: same
// needs: uthash-dev
// hdpp: --infer
#define uthash_fatal(message) abort()
#include <uthash.h>

struct Entry { unsigned key, count; UT_hash_handle hh; };

unsigned long long compute(unsigned seed) {
  Entry pool[16] = {}, *table = nullptr, *found;
  for (unsigned i = 0, used = 0; i < 40; i++) {
    unsigned key = (seed = seed * 1664525u + 1013904223u) >> 28;
    HASH_FIND_INT(table, &key, found);
    if (!found) {
      (found = &pool[used++])->key = key;
      HASH_ADD_INT(table, key, found);
    }
    found->count++;
  }
  unsigned long long h = HASH_COUNT(table);
  for (found = table; found; found = (Entry *)found->hh.next) h = h * 31 + found->key * found->count;
  HASH_CLEAR(hh, table);
  return h;
}

#include "probe.h"
