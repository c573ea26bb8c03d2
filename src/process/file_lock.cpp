#include "process/file_lock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <utility>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/backend.hpp"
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
  Descriptor file = backend::open_lock_file(path);
  if (!file) {
    throw Error(fmt::format("cannot open the lock file {}: {}; remove it, or choose another with TANDEM_LOCK",
                            path.string(), std::strerror(errno)));
  }
  return file;
}

std::string name_holders(const std::vector<backend::LockHolder>& holders) {
  std::string text;
  for (const auto& holder : holders) {
    text += (text.empty() ? "" : " and ") + holder.description;
  }
  return text.empty() ? "a process that cannot be seen from here" : text;
}

/// CTest shows a test's output only afterwards, so the line goes to its terminal too.
void announce(const std::string& line) {
  write_all(standard_error, line);
  if (is_started_by_ctest()) {
    std::fstream(conventions().terminal_device) << '\n' << line;
  }
}

Seconds patience() {
  const auto given = environment_variable("TANDEM_LOCK_TIMEOUT");
  return given ? parse_seconds(*given, "TANDEM_LOCK_TIMEOUT") : longest_wait;
}

bool try_lock(const Descriptor& file, const fs::path& path, FileLock::Mode mode) {
  if (backend::try_lock(file, mode == FileLock::Mode::shared)) {
    return true;
  }
  if (errno != EWOULDBLOCK && errno != EINTR) {
    throw Error(fmt::format("cannot lock {}: {}", path.string(), std::strerror(errno)));
  }
  return false;
}

constexpr const char* held_variable = "TANDEM_LOCKS_HELD";

/// As the variable lists it.
std::string line_for(const fs::path& lock) { return fs::weakly_canonical(lock).generic_string() + "\n"; }

std::vector<std::weak_ptr<const std::string>>& held_locks() {
  static std::vector<std::weak_ptr<const std::string>> held;
  std::erase_if(held, [](const auto& line) { return line.expired(); });
  return held;
}

}  // namespace

void tell_of_locks(Environment& environment) {
  std::string lines;
  for (const auto& line : held_locks()) {
    lines += *line.lock();
  }
  if (!lines.empty()) {
    environment[held_variable] = environment_variable(held_variable).value_or("\n") + lines;
  }
}

FileLock::FileLock(const fs::path& path, Mode mode) : file_(open_lock_file(path)) {
  std::vector<backend::LockHolder> holders;
  std::string announced;
  Seconds stopped_for{};
  const std::string line = line_for(path);
  const bool is_inherited = contains(environment_variable(held_variable).value_or(""), "\n" + line);
  for (int tries = 0; !try_lock(file_, path, mode); ++tries) {
    if (is_inherited) {
      return;
    }
    if (tries % tries_between_looks == 0) {
      holders = backend::holders_of(file_);
      if (const auto names = name_holders(holders); tries > 0 && std::exchange(announced, names) != names) {
        announce(fmt::format("tandem: waiting for {} to release {}\n", names, path.string()));
      }
    }
    stopped_for = std::ranges::any_of(holders, &backend::LockHolder::is_stopped) ? stopped_for + between_tries
                                                                                 : Seconds(0);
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
  held_ = std::make_shared<const std::string>(line);
  held_locks().push_back(held_);
}

std::optional<FileLock> FileLock::try_exclusive(const fs::path& path) {
  Descriptor file = open_lock_file(path);
  return try_lock(file, path, Mode::exclusive) ? std::optional(FileLock(std::move(file))) : std::nullopt;
}

}  // namespace tandem
