// A language of integers and strings, with variables, one array called `at`, if, else, while and print.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace tiny {

using Value = std::variant<std::int64_t, std::string>;

// The instructions of a stack machine.
enum class Op {
  constant,
  load,
  store,
  load_element,
  store_element,
  add,
  subtract,
  multiply,
  divide,
  remainder,
  less,
  equal,
  both,
  jump,
  jump_unless,
  print
};

struct Instruction {
  Op op;
  std::size_t operand = 0;  // The place of a constant, a variable or an instruction.
};

struct Program {
  std::vector<Instruction> code;
  std::vector<Value> constants;
  std::size_t variables = 0;
};

// Both throw std::runtime_error.
Program parse(std::string_view source);
void run(const Program& program);

}  // namespace tiny
