#include "process/system.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "model/error.hpp"
#include "process/backend.hpp"
#include "process/unix/kernel.hpp"
#include "process/unix/spawn.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only some systems declare it

namespace tandem {

std::vector<char*> for_exec(const std::vector<std::string>& argv) {
  std::vector<char*> words;
  words.reserve(argv.size() + 1);
  for (const std::string& word : argv) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  return words;
}

int backend::process_id() { return ::getpid(); }

int parent_process_id() { return ::getppid(); }

std::vector<std::string> backend::environment_with(const Environment& changes) {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (!changes.contains(std::string(text.substr(0, text.find('='))))) {
      all.emplace_back(text);
    }
  }
  for (const auto& [name, value] : changes) {
    if (value) {
      all.push_back(name + "=" + *value);
    }
  }
  return all;
}

void become(const std::vector<std::string>& argv) {
  ::execvp(argv.front().c_str(), for_exec(argv).data());
  throw Error(fmt::format("cannot start {}: {}", argv.front(), std::strerror(errno)));
}

bool succeeds_quietly(const std::vector<std::string>& argv) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  ::posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      ::posix_spawnp(&child, argv.front().c_str(), &actions, nullptr, for_exec(argv).data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  return error == 0 && ::waitpid(child, &status, 0) == child && status == 0;
}

std::optional<int> terminal_width(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  return size.ws_col > 0 ? size.ws_col : 80;
}

backend::Machine backend::read_machine() {
  utsname names{};
  ::uname(&names);
  return {names.nodename, fmt::format("{} {}", names.sysname, names.release), names.machine,
          kernel::processor_name().value_or("unknown"), ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE)};
}

}  // namespace tandem
