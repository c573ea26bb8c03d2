#include "knobs.hpp"

#if UNUSED > 0
[[gnu::visibility("hidden")]] const char* unused_in_library(int index) {
  return &"never read"[index * UNUSED];
}
#endif

const int library_table[4]{3, 5, 7 + KNOB(0), 11};
int library_variable = 13 + KNOB(1);

int library_work(int index) { return index * (17 + KNOB(2)); }

int library_lookup(int index) {
  static const short hidden[]{19, 23, 29 + KNOB(3), 31, 2, 8};
  return hidden[index];
}
