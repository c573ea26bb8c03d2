#pragma once

// Each bit of TURNED is one change to the program. UNUSED adds functions and data that nothing uses.
#ifndef TURNED
#define TURNED 0
#endif
#ifndef UNUSED
#define UNUSED 0
#endif

#define KNOB(bit) (((TURNED) >> (bit)) & 1)
#define APART [[gnu::noinline]]

extern const int library_table[4];
extern int library_variable;
int library_work(int index);
int library_lookup(int index);
