// What /proc tells about other processes.
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "process/backend.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

std::string read_about(std::string_view pid, const char* file) {
  return read_bytes(fmt::format("/proc/{}/{}", pid, file)).value_or("");
}

/// Shortened for a message.
std::string command_line_of(std::string_view pid) {
  constexpr std::size_t most_shown = 200;
  std::string words = read_about(pid, "cmdline").substr(0, most_shown);
  std::ranges::replace_if(
      words, [](unsigned char byte) { return byte < ' '; }, ' ');
  return valid_utf8(trimmed(words));
}

}  // namespace

/// From lines such as "1: FLOCK ADVISORY WRITE 812 fe:01:5678 0 EOF". Other containers' processes are hidden.
std::vector<backend::LockHolder> backend::holders_of(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  const std::string locks = read_bytes("/proc/locks").value_or("");
  std::vector<LockHolder> holders;
  for (const auto line : split_fields(locks, '\n')) {
    const auto words = split_blanks(line);
    if (words.size() > 5 && words[1] == "FLOCK" && words[5].ends_with(fmt::format(":{}", status.st_ino))) {
      if (const std::string state = read_about(words[4], "status"); !state.empty()) {
        holders.push_back({fmt::format("process {} ({})", words[4], command_line_of(words[4])),
                           contains(state, "\nState:\tT")});
      }
    }
  }
  return holders;
}

bool is_started_by_ctest() { return read_about(std::to_string(::getppid()), "comm").starts_with("ctest"); }

void end_with_parent() { ::prctl(PR_SET_PDEATHSIG, SIGTERM); }

}  // namespace tandem
