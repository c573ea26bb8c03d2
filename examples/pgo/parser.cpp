#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string>

#include "tiny.hpp"

namespace tiny {
namespace {

struct Operator {
  std::string_view token;
  Kind kind;
  int precedence;
};

constexpr Operator operators[] = {{"and", Kind::both, 1}, {"<", Kind::less, 2},     {"is", Kind::equal, 2},
                                  {"+", Kind::add, 3},    {"-", Kind::subtract, 3}, {"*", Kind::multiply, 4},
                                  {"/", Kind::divide, 4}, {"%", Kind::remainder, 4}};

bool in_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

class Parser {
 public:
  explicit Parser(std::string_view source) : rest_(source) { take(); }

  Program program() {
    Node body = statements("");
    return {std::move(body), names_.size()};
  }

 private:
  // Returns the current token and moves to the next, which is empty at the end.
  std::string_view take() {
    const auto taken = token_;
    while (!rest_.empty() && (std::isspace(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '#')) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    }
    const auto word = std::find_if_not(rest_.begin(), rest_.end(), in_word) - rest_.begin();
    token_ = rest_.substr(0, std::max<std::size_t>(word, 1));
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

  Value slot() {
    if (token_.empty() || !in_word(token_[0])) {
      fail("a name");
    }
    const auto name = take();
    if (std::find(names_.begin(), names_.end(), name) == names_.end()) {
      names_.push_back(name);
    }
    return std::find(names_.begin(), names_.end(), name) - names_.begin();
  }

  Node enclosed(std::string_view open, std::string_view close) {
    expect(open);
    Node inner = expression();
    expect(close);
    return inner;
  }

  Node operand() {
    if (token_ == "(") {
      return enclosed("(", ")");
    }
    if (accept("at")) {
      return {Kind::element, 0, {enclosed("[", "]")}};
    }
    if (!token_.empty() && std::isdigit(static_cast<unsigned char>(token_[0])) != 0) {
      return {Kind::number, std::stoll(std::string(take())), {}};
    }
    return {Kind::variable, slot(), {}};
  }

  Node expression(int least_precedence = 1) {
    Node left = operand();
    for (;;) {
      const auto* found = std::find_if(std::begin(operators), std::end(operators),
                                       [&](const Operator& candidate) { return candidate.token == token_; });
      if (found == std::end(operators) || found->precedence < least_precedence) {
        return left;
      }
      take();
      left = {found->kind, 0, {left, expression(found->precedence + 1)}};
    }
  }

  Node statements(std::string_view end) {
    Node all{Kind::block, 0, {}};
    while (!accept(end)) {
      all.children.push_back(statement());
    }
    return all;
  }

  Node block() {
    expect("{");
    return statements("}");
  }

  Node assigned_value() {
    expect("=");
    return expression();
  }

  Node statement() {
    if (accept("while")) {
      return {Kind::loop, 0, {expression(), block()}};
    }
    if (accept("if")) {
      return {Kind::branch, 0, {expression(), block(), accept("else") ? block() : Node{Kind::block, 0, {}}}};
    }
    if (accept("print")) {
      return {Kind::print, 0, {expression()}};
    }
    if (accept("at")) {
      return {Kind::store, 0, {enclosed("[", "]"), assigned_value()}};
    }
    return {Kind::assign, slot(), {assigned_value()}};
  }

  std::string_view rest_;
  std::string_view token_;
  std::vector<std::string_view> names_;
};

}  // namespace

Program parse(std::string_view source) { return Parser(source).program(); }

}  // namespace tiny
