#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/command.hpp"

namespace tandem {

using Address = std::uint64_t;

/// Reads a number from bytes that need not be aligned.
template <class Number>
Number number_in(std::span<const std::uint8_t> bytes, std::size_t offset) {
  Number value = 0;
  std::memcpy(&value, bytes.subspan(offset, sizeof value).data(), sizeof value);
  return value;
}

/// A linked program or library for x86-64 or AArch64, as it is loaded, and its symbols.
class Image {
 public:
  /// No more than this is read of one file. Debug information does not count.
  static constexpr std::uint64_t most_bytes = std::uint64_t{1} << 30;

  enum class Role {
    code,
    stubs,     ///< Jumps through the slots.
    slots,     ///< Addresses that the loader fills in.
    data,      ///< Constants and variables, which code reaches by their addresses.
    handlers,  ///< The tables that say which exceptions a function catches.
    frames,    ///< How to unwind the stack.
    list,      ///< The loader or the program goes through all of it, as with static initialisers.
    other,     ///< It follows from the rest.
  };

  struct Section {
    std::string_view name;
    Role role = Role::other;
    Address address = 0;
    std::uint64_t size = 0;
    std::vector<std::uint8_t> bytes;  ///< Empty if it is filled with zeros, or of no interest.

    Address end() const { return address + size; }
  };

  struct Symbol {
    std::string_view name;
    std::string_view file;  ///< The source of a local symbol.
    Address address = 0;    ///< Zero for an import.
    std::uint64_t size = 0;
    bool is_function = false;
  };

  /// An address that the loader writes. It leads to an import, if it names one, and otherwise to the target.
  struct Pointer {
    Address place = 0;
    Address target = 0;
    std::string_view import;
  };

  /// Throws Error, saying what the file is: stripped, damaged, too large or for another machine.
  explicit Image(const fs::path& file);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  /// Null if nothing is loaded there.
  const Section* section_at(Address address) const;

  /// From the address to the end of its section, or none.
  std::span<const std::uint8_t> bytes_at(Address address) const;
  std::span<std::uint8_t> bytes_at(Address address);

  bool is_x86 = false;
  bool is_fixed = false;          ///< It is loaded at one address, so that any number may be a pointer.
  std::vector<Section> sections;  ///< By address.
  std::vector<Symbol> symbols;    ///< Functions and variables.
  std::vector<Symbol> shared;     ///< Those that it offers to other files or takes from them.
  std::vector<Pointer> pointers;  ///< By place.

 private:
  class Reader;

  std::vector<std::vector<char>> names_;
};

}  // namespace tandem
