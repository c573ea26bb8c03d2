#include "text/fields.hpp"

#include <fstream>

namespace tandem {

std::optional<Fields> read_fields(const fs::path& path) {
  constexpr char separator = '\x1e';
  std::ifstream in(path, std::ios::binary);
  Fields fields;
  std::string keyword;
  std::string value;
  while (std::getline(in, keyword, separator) && std::getline(in, value, separator)) {
    if (keyword == "end") {
      return fields;
    }
    fields[keyword].push_back(value);
  }
  return std::nullopt;
}

}  // namespace tandem
