#include "process/file_lock.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <cstring>
#include <utility>

#include "model/error.hpp"
#include "process/lineage.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "text/quantities.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr Seconds between_tries{0.05};
constexpr int tries_between_looks = 20;
constexpr Seconds longest_wait{3600};
constexpr Seconds longest_wait_for_stopped{10};

Descriptor open_lock_file(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file) {
    ::fchmod(file.get(), 0666);  // whatever the umask, since other users must open it too
  } else if (errno == EEXIST) {
    file = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  }
  if (!file) {
    throw Error(fmt::format("cannot open the lock file {}: {}; remove it, or choose another with TANDEM_LOCK",
                            path.string(), std::strerror(errno)));
  }
  return file;
}

/// From lines such as "1: FLOCK ADVISORY WRITE 812 fe:01:5678 0 EOF". Other containers' processes are hidden.
std::vector<ProcessInfo> holders_of(const Descriptor& file) {
  struct stat status {};
  ::fstat(file.get(), &status);
  const std::string locks = read_bytes("/proc/locks").value_or("");
  std::vector<ProcessInfo> holders;
  for (const auto line : split_fields(locks, '\n')) {
    const auto words = split_blanks(line);
    if (words.size() > 5 && words[1] == "FLOCK" && words[5].ends_with(fmt::format(":{}", status.st_ino))) {
      if (auto holder = describe_process(std::string(words[4]))) {
        holders.push_back(std::move(*holder));
      }
    }
  }
  return holders;
}

std::string name_holders(const std::vector<ProcessInfo>& holders) {
  std::string text;
  for (const ProcessInfo& holder : holders) {
    text +=
        fmt::format("{}process {} ({})", text.empty() ? "" : " and ", holder.pid, command_line_of(holder));
  }
  return text.empty() ? "a process that cannot be seen from here" : text;
}

/// CTest shows a test's output only afterwards, so the line goes to its terminal too.
void announce(const std::string& line) {
  write_all(standard_error, line);
  if (is_started_by("ctest")) {
    write_all(Descriptor(::open("/dev/tty", O_WRONLY | O_NOCTTY | O_CLOEXEC)).get(), "\n" + line);
  }
}

Seconds patience() {
  const auto given = environment_variable("TANDEM_LOCK_TIMEOUT");
  return given ? parse_seconds(*given, "TANDEM_LOCK_TIMEOUT") : longest_wait;
}

bool try_lock(const Descriptor& file, const fs::path& path, FileLock::Mode mode) {
  if (::flock(file.get(), (mode == FileLock::Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) {
    return true;
  }
  if (errno != EWOULDBLOCK && errno != EINTR) {
    throw Error(fmt::format("cannot lock {}: {}", path.string(), std::strerror(errno)));
  }
  return false;
}

}  // namespace

FileLock::FileLock(const fs::path& path, Mode mode) : file_(open_lock_file(path)) {
  std::vector<ProcessInfo> holders;
  std::string announced;
  Seconds stopped_for{};
  for (int tries = 0; !try_lock(file_, path, mode); ++tries) {
    if (tries % tries_between_looks == 0) {
      holders = holders_of(file_);
      if (std::ranges::any_of(holders,
                              [](const ProcessInfo& p) { return p.program == "tandem" && is_ancestor(p); })) {
        return;
      }
      if (const auto names = name_holders(holders); tries > 0 && std::exchange(announced, names) != names) {
        announce(fmt::format("tandem: waiting for {} to release {}\n", names, path.string()));
      }
    }
    stopped_for =
        std::ranges::any_of(holders, &ProcessInfo::is_stopped) ? stopped_for + between_tries : Seconds(0);
    if (stopped_for > longest_wait_for_stopped) {
      throw Error(fmt::format("{} holds {} and is stopped; resume it with fg or kill -CONT, or end it",
                              name_holders(holders), path.string()));
    }
    if (tries * between_tries > patience()) {
      throw Error(fmt::format("{} still holds {} after {:g} s; end it, or raise TANDEM_LOCK_TIMEOUT",
                              name_holders(holders), path.string(), patience().count()));
    }
    sleep_for(between_tries);
  }
}

std::optional<FileLock> FileLock::try_exclusive(const fs::path& path) {
  Descriptor file = open_lock_file(path);
  return try_lock(file, path, Mode::exclusive) ? std::optional(FileLock(std::move(file))) : std::nullopt;
}

}  // namespace tandem
