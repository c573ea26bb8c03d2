#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// What the driver's own system can do. Code asks these, and never which system it is.
struct Abilities {
  bool cpu_time = false;
  bool peak_memory = false;
  bool pinning = false;
  bool tells_waiting = false;  ///< From working, which every schedule but `turns` needs.
  bool ends_trees = false;     ///< It ends even the descendants that have left their parent's group.
  bool links = false;          ///< Any user may make symbolic links.
  bool watches_files = false;
  bool elf_tools = false;  ///< The survey of a change, linking again, Valgrind and BOLT.
  bool devices = false;
};

/// How that system spells things.
struct Conventions {
  std::string null_device = "/dev/null";
  std::string terminal_device = "/dev/tty";
  std::string program_suffix;
  std::string library_path = "LD_LIBRARY_PATH";  ///< The variable that says where shared libraries are.
  char list_separator = ':';                     ///< Of that variable, and of PATH.
  bool backslash_in_paths = false;
  std::vector<std::string> shell{"sh", "-c"};  ///< The words before a line that it is to run.
  /// A longer list of cases would be too much for a command line, or for a harness's regular expressions.
  std::size_t most_selector_bytes = 49152;
  fs::path shared_folder = "/tmp";  ///< The same for all users and CI jobs of the machine.
};

// Each back end in process/ defines these.
const Abilities& abilities();
const Conventions& conventions();

/// Whether a command's first word is a path, and so is not looked up on PATH.
inline bool names_a_folder(const std::string& program) { return fs::path(program).has_parent_path(); }

}  // namespace tandem
