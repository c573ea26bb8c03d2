#include "agent/tracer/made_code.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <span>
#include <string_view>

namespace tandem::trace {
namespace {

/// The line is from /proc/self/maps, where the permissions are the second field and a path is the last.
bool is_made_code(std::string_view line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  const std::size_t execute = line.find(' ') + 3;
  return execute < line.size() && line[execute] == 'x' &&
         (!has("/") || (has("(deleted)") && !has("/memfd:tandem-")));
}

}  // namespace

int count_stretches_of_made_code() {
  const int file = ::open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
  std::array<char, 1024> bytes;
  std::array<char, 256> line;
  std::size_t length = 0;
  int count = 0;
  for (ssize_t size = 0; (size = ::read(file, bytes.data(), bytes.size())) > 0;) {
    for (const char byte : std::span(bytes).first(static_cast<std::size_t>(size))) {
      if (byte == '\n') {
        count += is_made_code({line.data(), length}) ? 1 : 0;
        length = 0;
      } else if (length < line.size()) {
        line[length++] = byte;
      }
    }
  }
  ::close(file);
  return count;
}

}  // namespace tandem::trace
