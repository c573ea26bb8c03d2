#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// Absent if unset or empty.
std::optional<std::string> environment_variable(const char* name);

/// Searches PATH, or `search_path` if given. A name with a slash is only checked.
std::optional<fs::path> find_program(const std::string& name,
                                     const std::optional<std::string>& search_path = std::nullopt);

/// The file that the command starts, unchecked if it is named by a path. Absent if it is not on PATH.
std::optional<fs::path> program_of(const Command& command);

/// Call it first in main, with the first word of the command line.
void set_up_process(const char* own_name);

int parent_process_id();
bool is_started_by_ctest();

/// The driver's own executable.
fs::path driver_path();

/// Becomes that program. Throws Error if it cannot be started.
[[noreturn]] void become(const std::vector<std::string>& argv);

/// Runs a program with nothing printed. Unlike run_tool it lets a server that the program starts outlive this
/// process, as a compiler cache's has to.
bool succeeds_quietly(const std::vector<std::string>& argv);

inline constexpr int standard_output = 1;
inline constexpr int standard_error = 2;

/// The terminal's width in columns; absent if the descriptor is not a terminal.
std::optional<int> terminal_width(int descriptor);

/// The cores that this process may run on.
std::vector<int> allowed_cores();

/// The core this thread is on. The kernel has just chosen it, so it tends to be a free one.
int current_core();

std::optional<std::int64_t> available_memory_bytes();

/// Host name, kernel, processor, cores and memory, for results.
std::map<std::string, std::string> describe_machine();

/// UTC, as 2026-01-02T03:04:05Z.
std::string timestamp_now();

}  // namespace tandem
