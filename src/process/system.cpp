#include "process/system.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <fmt/core.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <ctime>
#include <fstream>
#include <sstream>

#include "model/error.hpp"

namespace tandem {
namespace {

std::vector<char*> for_exec(const std::vector<std::string>& argv) {
  std::vector<char*> words;
  words.reserve(argv.size() + 1);
  for (const std::string& word : argv) {
    words.push_back(const_cast<char*>(word.c_str()));
  }
  words.push_back(nullptr);
  return words;
}

/// The value of the first "key: value" line of a file under /proc.
std::optional<std::string> proc_field(const char* file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    const auto value = line.find_first_not_of(" \t:", key.size());
    if (line.starts_with(key) && value != std::string::npos) {
      return line.substr(value);
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> memory_field(std::string_view key) {
  const auto kilobytes = proc_field("/proc/meminfo", key);
  return kilobytes ? std::optional<std::int64_t>(std::stoll(*kilobytes) * 1024) : std::nullopt;
}

bool is_executable_file(const fs::path& path) {
  std::error_code ignored;
  return ::access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<fs::path> find_program(const std::string& name, const std::optional<std::string>& search_path) {
  if (name.find('/') != std::string::npos) {
    return is_executable_file(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  std::istringstream folders(search_path ? *search_path
                                         : environment_variable("PATH").value_or("/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path candidate = fs::path(folder.empty() ? "." : folder) / name;
    if (is_executable_file(candidate)) {
      return fs::absolute(candidate);
    }
  }
  return std::nullopt;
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

fs::path driver_path() { return fs::read_symlink("/proc/self/exe"); }

std::optional<int> terminal_width(int descriptor) {
  winsize size{};
  if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  return size.ws_col > 0 ? size.ws_col : 80;
}

std::vector<int> allowed_cores() {
  cpu_set_t set;
  CPU_ZERO(&set);
  ::sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) {
      cores.push_back(core);
    }
  }
  return cores;
}

bool run_only_on(const std::vector<int>& cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int core : cores) {
    CPU_SET(core, &set);
  }
  return ::sched_setaffinity(0, sizeof set, &set) == 0;
}

int current_core() { return ::sched_getcpu(); }

std::optional<std::int64_t> available_memory_bytes() {
  auto available = memory_field("MemAvailable");
  // A container's limit is usually far below the host's free memory.
  std::int64_t limit = 0;
  if (available && std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    available = std::min(*available, limit);
  }
  return available;
}

std::map<std::string, std::string> describe_machine() {
  utsname names{};
  ::uname(&names);
  return {{"host", names.nodename},
          {"kernel", fmt::format("{} {}", names.sysname, names.release)},
          {"architecture", names.machine},
          {"processor", proc_field("/proc/cpuinfo", "model name").value_or("unknown")},
          {"cores", std::to_string(allowed_cores().size())},
          {"memory", fmt::format("{} MiB", memory_field("MemTotal").value_or(0) >> 20)}};
}

std::string timestamp_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace tandem
