#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// What a program or library asks of the system that runs it.
struct ElfNeeds {
  std::string architecture;  ///< As `uname -m` would name it; empty if unknown.
  std::string loader;        ///< Empty for a static program.
  std::vector<std::string> libraries;
  std::vector<std::string> search_path;  ///< RUNPATH or RPATH, with $ORIGIN unexpanded.
};

/// Absent if the file is not ELF. What is damaged is left out.
std::optional<ElfNeeds> read_elf_needs(const fs::path& file);

/// Whether a machine that `uname -m` calls so may run the architecture. True if either is unknown.
bool can_run(const std::string& machine, const std::string& architecture);

/// The libraries that the program finds, directly or not, through its search path outside the system's
/// folders, by the names that it asks for.
std::vector<fs::path> own_libraries(const fs::path& program);

}  // namespace tandem
