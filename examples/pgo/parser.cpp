#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "tiny.hpp"

namespace tiny {
namespace {

struct Operator {
  std::string_view token;
  Op op;
  int precedence;
};

constexpr Operator operators[] = {{"and", Op::both, 1}, {"<", Op::less, 2},     {"is", Op::equal, 2},
                                  {"+", Op::add, 3},    {"-", Op::subtract, 3}, {"*", Op::multiply, 4},
                                  {"/", Op::divide, 4}, {"%", Op::remainder, 4}};

bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

class Parser {
 public:
  explicit Parser(std::string_view source) : rest_(source) { take(); }

  Program program() {
    statements("");
    program_.variables = names_.size();
    return program_;
  }

 private:
  // Returns the current token and moves to the next, which is empty at the end.
  std::string_view take() {
    const auto taken = token_;
    while (!rest_.empty() && (std::isspace(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '#')) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
    const std::size_t word = std::find_if_not(rest_.begin(), rest_.end(), in_word) - rest_.begin();
    const std::size_t quoted = rest_.substr(0, 1) == "\"" ? rest_.find('"', 1) + 1 : 0;
    token_ = rest_.substr(0, std::max({word, quoted, std::size_t{1}}));
    rest_.remove_prefix(token_.size());
    return taken;
  }

  bool accept(std::string_view token) {
    const bool found = token_ == token;
    if (found) {
      take();
    }
    return found;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw std::runtime_error("expected " + std::string(expected) + " before '" + std::string(token_) + "'");
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail(token);
    }
  }

  std::size_t emit(Op op, std::size_t operand = 0) {
    program_.code.push_back({op, operand});
    return program_.code.size() - 1;
  }

  void emit_constant(Value value) {
    emit(Op::constant, program_.constants.size());
    program_.constants.push_back(std::move(value));
  }

  void land_here(std::size_t jump) { program_.code[jump].operand = program_.code.size(); }

  std::size_t variable() {
    if (token_.empty() || !in_word(token_[0])) {
      fail("a name");
    }
    const auto name = take();
    if (std::find(names_.begin(), names_.end(), name) == names_.end()) {
      names_.push_back(name);
    }
    return std::find(names_.begin(), names_.end(), name) - names_.begin();
  }

  void enclosed(std::string_view open, std::string_view close) {
    expect(open);
    expression();
    expect(close);
  }

  void operand() {
    if (token_ == "(") {
      enclosed("(", ")");
    } else if (accept("at")) {
      enclosed("[", "]");
      emit(Op::load_element);
    } else if (token_.size() > 1 && token_[0] == '"') {
      emit_constant(std::string(token_.substr(1, token_.size() - 2)));
      take();
    } else if (!token_.empty() && std::isdigit(static_cast<unsigned char>(token_[0])) != 0) {
      emit_constant(std::stoll(std::string(take())));
    } else {
      emit(Op::load, variable());
    }
  }

  void expression(int least_precedence = 1) {
    operand();
    for (;;) {
      const auto* found = std::find_if(std::begin(operators), std::end(operators),
                                       [&](const Operator& candidate) { return candidate.token == token_; });
      if (found == std::end(operators) || found->precedence < least_precedence) {
        return;
      }
      take();
      expression(found->precedence + 1);
      emit(found->op);
    }
  }

  void statements(std::string_view end) {
    while (!accept(end)) {
      statement();
    }
  }

  // Returns the jump that skips the block.
  std::size_t guarded_block() {
    expression();
    const auto skip = emit(Op::jump_unless);
    expect("{");
    statements("}");
    return skip;
  }

  void statement() {
    if (accept("while")) {
      const auto start = program_.code.size();
      const auto leave = guarded_block();
      emit(Op::jump, start);
      land_here(leave);
    } else if (accept("if")) {
      auto skip = guarded_block();
      if (accept("else")) {
        const auto past_else = emit(Op::jump);
        land_here(skip);
        skip = past_else;
        expect("{");
        statements("}");
      }
      land_here(skip);
    } else if (accept("print")) {
      expression();
      emit(Op::print);
    } else {
      assignment();
    }
  }

  void assignment() {
    const bool element = accept("at");
    if (element) {
      enclosed("[", "]");
    }
    const auto slot = element ? 0 : variable();
    expect("=");
    expression();
    emit(element ? Op::store_element : Op::store, slot);
  }

  std::string_view rest_;
  std::string_view token_;
  std::vector<std::string_view> names_;
  Program program_;
};

}  // namespace

Program parse(std::string_view source) { return Parser(source).program(); }

}  // namespace tiny
