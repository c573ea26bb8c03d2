#include "process/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "model/error.hpp"
#include "process/backend.hpp"
#include "process/system.hpp"
#include "process/unix/descriptors.hpp"

namespace tandem {
namespace {

/// No other thread starts programs, so none can come between making the ends and marking them.
Ends own_ends(int status, const std::array<int, 2>& numbers, const char* what) {
  if (status != 0) {
    throw Error(fmt::format("cannot create {}: {}", what, std::strerror(errno)));
  }
  for (const int number : numbers) {
    ::fcntl(number, F_SETFD, FD_CLOEXEC);
  }
  return {Descriptor(numbers[0]), Descriptor(numbers[1])};
}

}  // namespace

Ends make_pipe() {
  std::array<int, 2> numbers{};
  return own_ends(::pipe(numbers.data()), numbers, "a pipe");
}

Ends make_socket_pair() {
  std::array<int, 2> numbers{};
  return own_ends(::socketpair(AF_UNIX, SOCK_STREAM, 0, numbers.data()), numbers, "a socket pair");
}

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    ::close(number_);
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(written < 0 ? 0 : static_cast<std::size_t>(written));
  }
  return true;
}

std::optional<std::string> read_bytes(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 16384> buffer;
  while (file) {
    const auto count = ::read(file.get(), buffer.data(), buffer.size());
    if (count == 0) {
      return bytes;
    }
    if (count > 0) {
      bytes.append(buffer.data(), static_cast<std::size_t>(count));
    } else if (errno != EINTR) {
      break;
    }
  }
  return std::nullopt;
}

bool backend::is_runnable(const fs::path& file) { return ::access(file.c_str(), X_OK) == 0; }

bool backend::can_write_in(const fs::path& folder) { return ::access(folder.c_str(), W_OK) == 0; }

Descriptor backend::open_to_append(const fs::path& file) {
  return Descriptor(::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
}

std::error_code backend::replace_file(const fs::path& fresh, const fs::path& target) {
  std::error_code error;
  fs::rename(fresh, target, error);
  return error;
}

fs::path backend::temporary_root() { return environment_variable("TMPDIR").value_or("/tmp"); }

std::optional<fs::path> backend::make_private_folder(const fs::path& prefix) {
  std::string name = prefix.string() + "XXXXXX";
  return ::mkdtemp(name.data()) == nullptr ? std::nullopt : std::optional<fs::path>(name);
}

Descriptor backend::claim_folder(const fs::path& folder) {
  Descriptor claim(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW));
  struct stat status {};
  const bool is_taken = claim && ::flock(claim.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!claim || is_taken || ::fstat(claim.get(), &status) != 0 || status.st_nlink == 0 ||
      status.st_uid != ::geteuid()) {
    return {};
  }
  return claim;
}

Descriptor backend::open_lock_file(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file) {
    ::fchmod(file.get(), 0666);  // whatever the umask, since other users must open it too
  } else if (errno == EEXIST) {
    file = Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  }
  return file;
}

bool backend::try_lock(const Descriptor& file, bool shared) {
  return ::flock(file.get(), (shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0;
}

}  // namespace tandem
