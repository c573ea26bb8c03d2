#include "pgo/fingerprint.hpp"

#include "pgo/toolchain.hpp"
#include "process/files.hpp"

namespace tandem {

Fingerprint& Fingerprint::text(std::string_view bytes) {
  hash_ = std::hash<std::string>()(digest() + " " + std::to_string(std::hash<std::string_view>()(bytes)));
  return *this;
}

Fingerprint& Fingerprint::times(const fs::path& path) {
  for (const auto& file : files_under(path)) {
    text(file.generic_string());
    text(std::to_string(fs::file_size(file)));
    text(modification_stamp(file));
  }
  return *this;
}

Fingerprint& Fingerprint::content(const fs::path& path) {
  constexpr std::uintmax_t largest_read = std::uintmax_t{256} << 20;
  for (const auto& file : files_under(path)) {
    if (fs::file_size(file) > largest_read) {
      times(file);
    } else {
      text(file.lexically_relative(path).generic_string()).text(read_bytes(file).value_or(""));
    }
  }
  return *this;
}

}  // namespace tandem
