#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>

#include "binary/executable.hpp"

namespace tandem {

/// Reads the records of a binary file, in either byte order. What lies past its end marks it as damaged.
class FileReader {
 public:
  FileReader(std::ifstream& in, std::endian order) : in_(in), order_(order) {}

  template <class Record>
  std::optional<Record> record(std::uint64_t offset) {
    Record value{};
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
    return in_ ? std::optional(value) : std::nullopt;
  }

  template <class Field>
  std::uint64_t native(Field field) const {
    auto bytes = std::bit_cast<std::array<char, sizeof field>>(field);
    if (order_ != std::endian::native) {
      std::reverse(bytes.begin(), bytes.end());
    }
    return std::bit_cast<Field>(bytes);
  }

  /// Zero if it is not there.
  template <class Field = std::uint32_t>
  std::uint64_t number(std::uint64_t offset) {
    const auto field = record<Field>(offset);
    file.damaged |= !field;
    return native(field.value_or(0));
  }

  std::string text(std::uint64_t offset, std::size_t longest = 16384) {
    std::string start(longest, '\0');
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(offset)).read(start.data(), std::ssize(start));
    return start.substr(0, start.find('\0'));
  }

  Executable file;  ///< What has been found so far.

 private:
  std::ifstream& in_;
  std::endian order_;
};

// Each is absent if the file is of another format.
std::optional<Executable> read_elf(std::ifstream& in);
std::optional<Executable> read_mach_o(std::ifstream& in);
std::optional<Executable> read_pe(std::ifstream& in);

}  // namespace tandem
