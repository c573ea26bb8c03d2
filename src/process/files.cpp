#include "process/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <utility>

#include "model/error.hpp"

namespace tandem {
namespace {

constexpr std::string_view temporary_prefix = "tandem-tmp-";

/// Empty if another process has locked the folder, or it is gone.
Descriptor claim_folder(const fs::path& path) {
  Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW));
  struct stat status {};
  const bool is_taken = folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!folder || is_taken || ::fstat(folder.get(), &status) != 0 || status.st_nlink == 0 ||
      status.st_uid != ::geteuid()) {
    return {};
  }
  return folder;
}

/// Those that nobody has locked belonged to a driver that was killed.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix)) {
      if (const Descriptor claimed = claim_folder(entry.path())) {
        fs::remove_all(entry.path(), ignored);
      }
    }
  }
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
  const char* variable = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(variable != nullptr && *variable != '\0' ? variable : "/tmp");
  if (static bool has_swept = false; !std::exchange(has_swept, true)) {
    remove_abandoned_folders(parent);
  }
  // Another driver may take a new folder for an abandoned one, before it is locked.
  for (int tries = 0; !lock_ && tries < 3; ++tries) {
    std::string name = parent / fmt::format("{}XXXXXX", temporary_prefix);
    if (::mkdtemp(name.data()) == nullptr) {
      throw Error(
          fmt::format("cannot create {}: {}; set TMPDIR to a writable folder", name, std::strerror(errno)));
    }
    path_ = name;
    lock_ = claim_folder(path_);
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace tandem
