#include <cinttypes>
#include <cstdio>
#include <stdexcept>

#include "tiny.hpp"

namespace tiny {
namespace {

class Interpreter {
 public:
  explicit Interpreter(std::size_t variables) : variables_(variables) {}

  void execute(const Node& node) {
    const auto& parts = node.children;
    switch (node.kind) {
      case Kind::assign:
        variables_[node.value] = evaluate(parts[0]);
        break;
      case Kind::store: {
        const Value value = evaluate(parts[1]);
        element(evaluate(parts[0])) = value;
        break;
      }
      case Kind::branch:
        execute(parts[evaluate(parts[0]) != 0 ? 1 : 2]);
        break;
      case Kind::loop:
        while (evaluate(parts[0]) != 0) {
          execute(parts[1]);
        }
        break;
      case Kind::print:
        std::printf("%" PRId64 "\n", evaluate(parts[0]));
        break;
      default:
        for (const Node& statement : parts) {
          execute(statement);
        }
    }
  }

 private:
  Value evaluate(const Node& node) {
    const auto& parts = node.children;
    switch (node.kind) {
      case Kind::number:
        return node.value;
      case Kind::variable:
        return variables_[node.value];
      case Kind::element:
        return element(evaluate(parts[0]));
      case Kind::both:
        return static_cast<Value>(evaluate(parts[0]) != 0 && evaluate(parts[1]) != 0);
      default: {
        const Value left = evaluate(parts[0]);
        return apply(node.kind, left, evaluate(parts[1]));
      }
    }
  }

  static Value apply(Kind kind, Value left, Value right) {
    Value result = 0;
    switch (kind) {
      case Kind::add:
        require(!__builtin_add_overflow(left, right, &result), "overflow");
        return result;
      case Kind::subtract:
        require(!__builtin_sub_overflow(left, right, &result), "overflow");
        return result;
      case Kind::multiply:
        require(!__builtin_mul_overflow(left, right, &result), "overflow");
        return result;
      case Kind::divide:
      case Kind::remainder:
        require(right > 0, "a divisor must be positive");
        return kind == Kind::divide ? left / right : left % right;
      default:
        return static_cast<Value>(kind == Kind::less ? left < right : left == right);
    }
  }

  Value& element(Value index) {
    constexpr Value limit = 1 << 24;
    require(index >= 0 && index < limit, "index out of range");
    if (static_cast<std::size_t>(index) >= array_.size()) {
      array_.resize(index + 1);
    }
    return array_[index];
  }

  static void require(bool condition, const char* fault) {
    if (!condition) {
      throw std::runtime_error(fault);
    }
  }

  std::vector<Value> variables_;
  std::vector<Value> array_;
};

}  // namespace

void run(const Program& program) { Interpreter(program.variables).execute(program.body); }

}  // namespace tiny
