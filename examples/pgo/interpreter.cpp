#include <cstdio>
#include <stdexcept>

#include "tiny.hpp"

namespace tiny {
namespace {

void require(bool condition, const char* fault) {
  if (!condition) {
    throw std::runtime_error(fault);
  }
}

bool is_text(const Value& value) { return std::holds_alternative<std::string>(value); }

std::int64_t number(const Value& value) {
  require(!is_text(value), "a string is not a number");
  return std::get<std::int64_t>(value);
}

std::string text(const Value& value) {
  return is_text(value) ? std::get<std::string>(value) : std::to_string(number(value));
}

std::int64_t calculate(Op op, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  switch (op) {
    case Op::add:
      require(!__builtin_add_overflow(left, right, &result), "overflow");
      return result;
    case Op::subtract:
      require(!__builtin_sub_overflow(left, right, &result), "overflow");
      return result;
    case Op::multiply:
      require(!__builtin_mul_overflow(left, right, &result), "overflow");
      return result;
    case Op::divide:
    case Op::remainder:
      require(right > 0, "a divisor must be positive");
      return op == Op::divide ? left / right : left % right;
    case Op::both:
      return left != 0 && right != 0 ? 1 : 0;
    default:
      return (op == Op::less ? left < right : left == right) ? 1 : 0;
  }
}

Value combine(Op op, const Value& left, const Value& right) {
  if (!is_text(left) && !is_text(right)) {
    return calculate(op, number(left), number(right));
  }
  if (op == Op::add) {
    return text(left) + text(right);
  }
  require(op == Op::less || op == Op::equal, "strings can only be joined and compared");
  return calculate(op, text(left).compare(text(right)), 0);
}

class Machine {
 public:
  explicit Machine(const Program& program) : program_(program), variables_(program.variables) {}

  void run() {
    while (next_ < program_.code.size()) {
      execute(program_.code[next_++]);
    }
  }

 private:
  void execute(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::constant:
        stack_.push_back(program_.constants[instruction.operand]);
        break;
      case Op::load:
        stack_.push_back(variables_[instruction.operand]);
        break;
      case Op::store:
        variables_[instruction.operand] = pop();
        break;
      case Op::load_element:
        stack_.push_back(element(pop()));
        break;
      case Op::store_element: {
        Value value = pop();
        element(pop()) = std::move(value);
        break;
      }
      case Op::jump:
        next_ = instruction.operand;
        break;
      case Op::jump_unless:
        if (number(pop()) == 0) {
          next_ = instruction.operand;
        }
        break;
      case Op::print:
        std::puts(text(pop()).c_str());
        break;
      default: {
        const Value right = pop();
        stack_.back() = combine(instruction.op, stack_.back(), right);
      }
    }
  }

  Value pop() {
    Value top = std::move(stack_.back());
    stack_.pop_back();
    return top;
  }

  Value& element(const Value& index) {
    constexpr std::size_t limit = 1 << 24;
    const auto place = static_cast<std::size_t>(number(index));
    require(place < limit, "index out of range");
    if (place >= array_.size()) {
      array_.resize(place + 1);
    }
    return array_[place];
  }

  const Program& program_;
  std::size_t next_ = 0;
  std::vector<Value> stack_;
  std::vector<Value> variables_;
  std::vector<Value> array_;
};

}  // namespace

void run(const Program& program) { Machine(program).run(); }

}  // namespace tiny
