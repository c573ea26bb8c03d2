#include "binary/file_reader.hpp"

namespace tandem {

std::optional<Executable> read_executable(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  std::ifstream in(file, std::ios::binary);
  for (const auto read : {read_elf, read_mach_o, read_pe}) {
    if (auto found = read(in)) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace tandem
