// A language of 64-bit integers, with variables, one array called `at`, if, else, while and print.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace tiny {

using Value = std::int64_t;

enum class Kind {
  number,
  variable,
  element,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  less,
  equal,
  both,
  assign,
  store,
  branch,
  loop,
  print,
  block
};

struct Node {
  Kind kind;
  Value value = 0;  // A number, or a variable's slot.
  std::vector<Node> children;
};

struct Program {
  Node body;
  std::size_t variables = 0;
};

// Both throw std::runtime_error.
Program parse(std::string_view source);
void run(const Program& program);

}  // namespace tiny
