// Prints what the case with the given number works out. Each knob reaches a case by another way.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "knobs.hpp"

#if UNUSED > 0
[[gnu::visibility("hidden")]] int unused_table[UNUSED * 3]{1, 2, 3};
[[gnu::visibility("hidden")]] double unused(int index) {
  __asm__ volatile(".rept %c0\nnop\n.endr" : : "i"(UNUSED * 5));
  return unused_table[index] * 0.375;
}
#endif

// What has a name outside this file is not folded into its users.
int initial_value = 37 + KNOB(4);
int neighbours[3]{41, 43 + KNOB(5), 47};
long counted_from_one[6]{1, 2, 3 + KNOB(6), 4, 5, 6};
int deep_value[2]{53, 59 + KNOB(7)};
int* deep_pointer = deep_value;
int** deeper_pointer = &deep_pointer;
int first_choice = 61;
int second_choice = 67;
const char* words[]{"one", "two", KNOB(8) ? "tree" : "free", "four"};

struct Record {
  char padding[8 + 8 * KNOB(9)];
  int value;
};
Record records[4];

struct Shape {
  virtual int sides() const = 0;
};
struct Square : Shape {
  int sides() const override { return 4 + KNOB(10); }
};
Square square;
Shape* shape = &square;

struct Mild {};
struct Grave {};

APART int sum_of(const char* text) { return *text == '\0' ? 0 : *text + 3 * sum_of(text + 1); }
APART int twice(int number) { return 2 * number; }
APART int thrice(int number) { return 3 * number; }
int (*operations[])(int){twice, thrice, KNOB(11) ? thrice : twice};

inline int inlined(int number) { return number << (2 + KNOB(12)); }

APART void raise_mild(int index) {
  if (index > 0) {
    throw Mild();
  }
}

APART int catches(int index) {
  try {
    raise_mild(index);
#if KNOB(13)
  } catch (const Grave&) {
#else
  } catch (const Mild&) {
#endif
    return 1;
  }
  return 0;
}

APART int exception(int index) {
  try {
    return catches(index);
  } catch (const Grave&) {
    return 2;
  } catch (const Mild&) {
    return 3;
  }
}

APART int switch_of_code(int index) {
  switch (index) {
    case 0:
      return twice(index) + 1;
    case 1:
      return thrice(index) + 2;
    case 2 + KNOB(14):
      return twice(index) * 5;
    case 3 - KNOB(14):
      return thrice(index) * 7;
    case 4:
      return sum_of("x") + 9;
    case 5:
      return sum_of("y") - 11;
    default:
      return 0;
  }
}

APART const char* switch_of_strings(int index) {
  switch (index) {
    case 0:
      return "north";
    case 1:
      return "south";
    case 2:
      return KNOB(15) ? "west" : "east";
    case 3:
      return "up";
    case 4:
      return "down";
    default:
      return "";
  }
}

APART int local_table(int index) {
  const int table[]{71, 73, 79 + KNOB(16), 83, 89, 97, 101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151};
  return table[index];
}

APART int one_based(int count) {
  long sum = 0;
  for (long index = 1; index <= count + 2; ++index) {
    sum += counted_from_one[index - 1] * index;
  }
  return static_cast<int>(sum);
}

[[gnu::cold]] APART int complain(int number) { return number + sum_of("z"); }

APART int rare_path(int index) { return index == 2 ? complain(157 + KNOB(17)) + 1 : 0; }

APART int in_child(int index) { return index + 5 + KNOB(18); }

APART int child(int index) {
  if (::fork() == 0) {
    ::_exit(in_child(index));
  }
  int status = 0;
  ::wait(&status);
  return status;
}

APART int floating(int index) { return static_cast<int>(index * (KNOB(19) ? 1000.25 : 2000.75)); }
APART int string(int index) { return sum_of(&(KNOB(20) ? "a long tail" : "a long tale")[index]); }
APART int string_end(int /*index*/) { return sum_of("tale"); }
APART int other_variable(int /*index*/) { return KNOB(21) ? first_choice : second_choice; }
APART int other_callee(int index) { return (KNOB(22) ? thrice : twice)(index) + 1; }
APART int other_import(int index) { return (KNOB(23) ? library_work : library_lookup)(index) + 1; }

int (*const cases[])(int){
    [](int index) { return library_table[index]; },
    [](int) { return library_variable; },
    [](int index) { return library_work(index); },
    [](int index) { return library_lookup(index); },
    [](int) { return initial_value; },
    [](int index) { return neighbours[0] + neighbours[index - 1]; },
    one_based,
    [](int index) { return (*deeper_pointer)[index - 1]; },
    [](int index) { return sum_of(words[index]); },
    [](int index) { return records[index].value + static_cast<int>(sizeof(Record)); },
    [](int) { return shape->sides(); },
    [](int index) { return operations[index](index); },
    [](int index) { return inlined(index); },
    exception,
    switch_of_code,
    [](int index) { return sum_of(switch_of_strings(index)); },
    local_table,
    rare_path,
    child,
    floating,
    string,
    other_variable,
    other_callee,
    other_import,
    string_end,
};

// These three may be seen by every case.
int at_start = 0;
[[gnu::constructor]] void initialise() { at_start = std::atoi(KNOB(24) ? "1" : "0"); }
#if KNOB(25)
[[gnu::constructor]] void initialise_more() { std::puts("more"); }
#endif
thread_local int own = 163 + KNOB(26);

int main(int /*count*/, char** arguments) {
  const int chosen = std::atoi(arguments[1]);
  std::printf("%d\n", cases[chosen](std::atoi(arguments[2])) + at_start + own);
}
