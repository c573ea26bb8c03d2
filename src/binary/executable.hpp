#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// A part of a file that is loaded into memory.
struct LoadedPart {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  /// Of its bytes in the file. Absent for zero-filled memory, and for the build id, which a comment changes.
  std::optional<std::uint64_t> offset;
  bool is_variable = false;  ///< It is writable data or for the loader, not code or constants.
};

/// A program, a shared library or an object file, for any machine.
struct Executable {
  enum class Format { elf, mach_o, pe };
  Format format = Format::elf;
  std::string architecture;  ///< As `uname -m` would name it; empty if unknown.
  bool linked = false;       ///< It is not an object file.
  std::uint64_t entry = 0;
  std::string loader;  ///< Empty for a static program.
  std::vector<std::string> libraries;
  std::vector<std::string> search_path;  ///< With $ORIGIN or @loader_path unexpanded.
  bool lists_sections = false;
  std::vector<LoadedPart> parts;  ///< Its sections, or its segments if it lists no sections.
  bool damaged = false;           ///< A table is cut short, so `parts` is not complete.
};

/// Absent if the file is missing or is not ELF, 64-bit Mach-O or PE. What is damaged is left out.
std::optional<Executable> read_executable(const fs::path& file);

}  // namespace tandem
