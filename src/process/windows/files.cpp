#include "process/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>

#include "process/backend.hpp"
#include "process/system.hpp"
#include "process/windows/native.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

}  // namespace

int errno_for(DWORD code) {
  return code == ERROR_DIRECTORY ? ENOENT
         : code == ERROR_BAD_EXE_FORMAT
             ? ENOEXEC
             : std::system_category().default_error_condition(static_cast<int>(code)).value();
}

int open_descriptor(const std::wstring& file, DWORD access, DWORD sharing, DWORD creation, DWORD flags) {
  Handle handle = own_handle(::CreateFileW(file.c_str(), access, sharing, nullptr, creation, flags, nullptr));
  if (!handle) {
    errno = errno_for(::GetLastError());
    return -1;
  }
  return ::_open_osfhandle(reinterpret_cast<std::intptr_t>(handle.release()), _O_NOINHERIT);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    ::_close(number_);
  }
}

bool write_all(int descriptor, std::string_view bytes) {
  return ::_write(descriptor, bytes.data(), static_cast<unsigned>(bytes.size())) == std::ssize(bytes);
}

std::optional<std::string> read_bytes(const fs::path& path) {
  const std::ifstream in(path, std::ios::binary);
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return in ? std::optional(std::move(bytes).str()) : std::nullopt;
}

bool backend::is_runnable(const fs::path& file) {
  const std::string extension = lower_case(file.extension().generic_string());
  return extension == ".exe" || extension == ".com" || extension == ".bat" || extension == ".cmd";
}

/// Only trying tells, since a folder's own flag means something else.
bool backend::can_write_in(const fs::path& folder) {
  const fs::path trial = folder / fmt::format(".tandem-{}.partial", process_id());
  return static_cast<bool>(
      Descriptor(open_descriptor(trial, GENERIC_WRITE, 0, CREATE_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE)));
}

Descriptor backend::open_to_append(const fs::path& file) {
  return Descriptor(open_descriptor(file, FILE_APPEND_DATA, share_all, OPEN_ALWAYS));
}

/// That fails for as long as a reader, such as a virus scanner, has the target open.
std::error_code backend::replace_file(const fs::path& fresh, const fs::path& target) {
  std::error_code error;
  fs::rename(fresh, target, error);
  for (int tries = 0; error && tries < 100; ++tries) {
    ::Sleep(20);
    fs::rename(fresh, target, error);
  }
  return error;
}

fs::path backend::temporary_root() {
  const auto chosen = environment_variable("TMPDIR");
  return chosen ? fs::path(*chosen) : fs::temp_directory_path();
}

/// It takes the rights of its parent, and a user's temporary folder is private.
std::optional<fs::path> backend::make_private_folder(const fs::path& prefix) {
  fs::path folder = fs::path(prefix) += fmt::format("{:08x}", std::random_device()());
  if (::CreateDirectoryW(folder.c_str(), nullptr) == 0) {
    errno = errno_for(::GetLastError());
    return std::nullopt;
  }
  return folder;
}

/// A folder that is open cannot be removed, so the claim is a file beside it.
Descriptor backend::claim_folder(const fs::path& folder) {
  Descriptor claim(open_descriptor(fs::path(folder) += ".claim", GENERIC_WRITE, 0, OPEN_ALWAYS,
                                   FILE_FLAG_DELETE_ON_CLOSE));
  return fs::exists(folder) ? std::move(claim) : Descriptor();
}

Descriptor backend::open_lock_file(const fs::path& path) {
  return Descriptor(open_descriptor(path, GENERIC_READ, share_all, OPEN_ALWAYS));
}

bool backend::try_lock(const Descriptor& file, bool shared) {
  OVERLAPPED start{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime gives handles as numbers
  if (::LockFileEx(reinterpret_cast<HANDLE>(::_get_osfhandle(file.get())),
                   LOCKFILE_FAIL_IMMEDIATELY | (shared ? 0 : LOCKFILE_EXCLUSIVE_LOCK), 0, 1, 0,
                   &start) != 0) {
    return true;
  }
  errno = ::GetLastError() == ERROR_LOCK_VIOLATION ? EWOULDBLOCK : errno_for(::GetLastError());
  return false;
}

}  // namespace tandem
