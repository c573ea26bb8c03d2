#include "text/function_names.hpp"

#include <boost/core/demangle.hpp>

#include "text/strings.hpp"

namespace tandem {
namespace {

std::string_view without_parameters(std::string_view signature) {
  int depth = 0;
  for (std::size_t end = signature.rfind(')') + 1; end > 0; --end) {
    const char c = signature[end - 1];
    depth += static_cast<int>(c == ')') - static_cast<int>(c == '(');
    if (depth == 0) {
      return trimmed(signature.substr(0, end - 1));
    }
  }
  return signature;
}

std::string_view without_return_type(std::string_view head) {
  // An operator's name may hold spaces and unbalanced brackets, so the search starts before it.
  std::size_t start = head.rfind("operator");
  if (start == std::string_view::npos || (start > 0 && head[start - 1] != ':' && head[start - 1] != ' ')) {
    start = head.size();
  }
  for (int depth = 0; start > 0 && (head[start - 1] != ' ' || depth > 0); --start) {
    const char c = head[start - 1];
    depth += static_cast<int>(c == '>' || c == ')') - static_cast<int>(c == '<' || c == '(');
  }
  return head.substr(start);
}

}  // namespace

std::string name_in_signature(std::string_view signature) {
  return std::string(without_return_type(without_parameters(trimmed(signature))));
}

std::string name_of_symbol(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) {
    return std::string(symbol);
  }
  return name_in_signature(boost::core::demangle(std::string(symbol).c_str()));
}

std::string bare_name(std::string_view signature) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::size_t at = 0; at < signature.size() && !name.ends_with("operator"); ++at) {
    const char c = signature[at];
    if (signature.substr(at).starts_with(anonymous)) {
      at += anonymous.size() - 1;
    } else if (c == '(' && depth == 0) {
      break;
    } else if (c == '<' || c == '[' || c == '>' || c == ']') {
      depth += c == '<' || c == '[' ? 1 : -1;
    } else if (depth == 0) {
      name += c;
      name.resize(c == ' ' ? 0 : name.size());
    }
  }
  return name;
}

std::vector<std::string_view> identifiers_in(std::string_view code) {
  constexpr std::string_view letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  std::vector<std::string_view> words;
  for (std::size_t start = code.find_first_of(letters); start != std::string_view::npos;) {
    words.push_back(code.substr(start, code.find_first_not_of(letters, start) - start));
    start = code.find_first_of(letters, start + words.back().size());
  }
  return words;
}

}  // namespace tandem
