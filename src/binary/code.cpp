#include "binary/code.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "binary/executable.hpp"
#include "model/error.hpp"

namespace tandem {
namespace {

std::vector<LoadedPart> parts_to_compare(const fs::path& path) {
  auto file = read_executable(path).value_or(Executable());
  if (!file.linked || file.damaged || !file.lists_sections || file.parts.empty()) {
    return {{.size = fs::file_size(path), .offset = 0}};
  }
  file.parts.push_back({.address = file.entry});
  return file.parts;
}

bool same_bytes(std::istream& first, std::istream& second, std::uint64_t size) {
  std::array<std::array<char, 16384>, 2> blocks;
  while (size > 0) {
    const auto count = static_cast<std::streamsize>(std::min<std::uint64_t>(size, blocks[0].size()));
    if (!first.read(blocks[0].data(), count) || !second.read(blocks[1].data(), count) ||
        !std::equal(blocks[0].begin(), blocks[0].begin() + count, blocks[1].begin())) {
      return false;
    }
    size -= static_cast<std::uint64_t>(count);
  }
  return true;
}

}  // namespace

std::optional<std::uint64_t> code_size(const fs::path& file) {
  const auto executable = read_executable(file);
  if (!executable) {
    return std::nullopt;
  }
  if (executable->damaged) {
    throw Error(file.generic_string() +
                " is cut short or damaged, so its code size is unknown; build it again");
  }
  std::uint64_t bytes = 0;
  for (const LoadedPart& part : executable->parts) {
    bytes += part.is_variable ? 0 : part.size;
  }
  return bytes;
}

bool same_code(const fs::path& first, const fs::path& second) {
  if (!fs::is_regular_file(first) || !fs::is_regular_file(second)) {
    return false;
  }
  std::ifstream left(first, std::ios::binary);
  std::ifstream right(second, std::ios::binary);
  const auto same_part = [&](const LoadedPart& a, const LoadedPart& b) {
    if (a.address != b.address || a.size != b.size) {
      return false;
    }
    if (!a.offset || !b.offset) {
      return !a.offset && !b.offset;
    }
    return same_bytes(left.seekg(static_cast<std::streamoff>(*a.offset)),
                      right.seekg(static_cast<std::streamoff>(*b.offset)), a.size);
  };
  return std::ranges::equal(parts_to_compare(first), parts_to_compare(second), same_part);
}

}  // namespace tandem
