#include "process/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <utility>

#include "model/error.hpp"
#include "process/signals.hpp"

namespace tandem {
namespace {

Descriptor open_lock_file(const fs::path& path) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  // Another user's file in a sticky folder can be opened, but not with O_CREAT.
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  if (!file) {
    file = Descriptor(::open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  }
  if (!file) {
    throw Error(fmt::format("cannot open the lock file {}: {}", path.string(), std::strerror(errno)));
  }
  return file;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(fs::status(path, ignored)) || path == "/dev/stdout" || path == "/dev/stderr";
}

void write_stream(const fs::path& to, const fs::path& shown,
                  const std::function<void(std::ostream&)>& write) {
  std::ofstream out(to, std::ios::binary | (to == shown ? std::ios::app : std::ios::trunc));
  if (out) {
    write(out);
    out.close();
  }
  if (!out) {
    throw Error(fmt::format("cannot write {}: {}; check the folder's permissions and free space",
                            shown.string(), std::strerror(errno)));
  }
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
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

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    write_stream(path, path, write);
    return;
  }
  std::error_code error;
  const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path) : fs::absolute(path);
  fs::create_directories(target.parent_path(), error);
  const fs::path partial = target.parent_path() / fmt::format(".tandem-{}.partial", ::getpid());
  try {
    write_stream(partial, path, write);
    fs::rename(partial, target, error);
    if (error) {
      throw Error(fmt::format("cannot write {}: {}", path.string(), error.message()));
    }
  } catch (...) {
    fs::remove(partial, error);
    throw;
  }
}

void write_atomically(const fs::path& path, std::string_view content) {
  write_atomically(path, [&](std::ostream& out) { out << content; });
}

void require_writable(const fs::path& path) {
  if (is_stream(path)) {
    return;
  }
  std::error_code error;
  const fs::path folder = fs::absolute(path).parent_path();
  fs::create_directories(folder, error);
  if (!error && fs::is_directory(path)) {
    error = std::make_error_code(std::errc::is_a_directory);
  } else if (!error && ::access(folder.c_str(), W_OK) != 0) {
    error = std::error_code(errno, std::generic_category());
  }
  if (error) {
    throw UsageError(fmt::format("cannot write {}: {}; choose another path", path.string(), error.message()));
  }
}

TemporaryDirectory::TemporaryDirectory() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = (fs::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp") / "tandem-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error(
        fmt::format("cannot create {}: {}; set TMPDIR to a writable folder", name, std::strerror(errno)));
  }
  path_ = name;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

FileLock::FileLock(const fs::path& path, Mode mode, const std::function<void()>& on_wait)
    : file_(open_lock_file(path)) {
  const int operation = (mode == Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB;
  for (bool first = true; ::flock(file_.get(), operation) != 0; first = false) {
    if (errno != EWOULDBLOCK && errno != EINTR) {
      throw Error(fmt::format("cannot lock {}: {}", path.string(), std::strerror(errno)));
    }
    if (first && on_wait) {
      on_wait();
    }
    sleep_for(Seconds(0.05));
  }
}

std::optional<FileLock> FileLock::try_exclusive(const fs::path& path) {
  Descriptor file = open_lock_file(path);
  if (::flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    return std::nullopt;
  }
  return FileLock(std::move(file));
}

}  // namespace tandem
