#include "pgo/function_names.hpp"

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

}  // namespace tandem
