#include "process/files.hpp"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <utility>

#include "model/error.hpp"
#include "process/backend.hpp"

namespace tandem {
namespace {

constexpr std::string_view temporary_prefix = "tandem-tmp-";

/// Those that nobody has locked belonged to a driver that was killed.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix) && entry.is_directory(ignored)) {
      if (const Descriptor claimed = backend::claim_folder(entry.path())) {
        remove_tree(entry.path(), ignored);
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

std::string modification_stamp(const fs::path& file) {
  std::error_code missing;
  // The clock of libc++ counts in 128 bits.
  return std::to_string(
      static_cast<std::int64_t>(fs::last_write_time(file, missing).time_since_epoch().count()));
}

void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (is_stream(path)) {
    write_stream(path, path, write);
    return;
  }
  std::error_code error;
  const fs::path target = fs::is_symlink(path, error) ? fs::weakly_canonical(path) : fs::absolute(path);
  fs::create_directories(target.parent_path(), error);
  const fs::path partial = target.parent_path() / fmt::format(".tandem-{}.partial", backend::process_id());
  try {
    write_stream(partial, path, write);
    error = backend::replace_file(partial, target);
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

void remove_tree(const fs::path& path, std::error_code& error) {
  fs::remove_all(path, error);
  if (!error) {
    return;
  }
  const auto make_writable = [&](const fs::path& entry) {
    if (!fs::is_symlink(entry, error)) {
      fs::permissions(entry, fs::perms::owner_write, fs::perm_options::add, error);
    }
  };
  make_writable(path);
  for (const auto& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied, error)) {
    make_writable(entry);
  }
  fs::remove_all(path, error);
}

void remove_tree(const fs::path& path) {
  std::error_code error;
  remove_tree(path, error);
  if (error) {
    throw Error(
        fmt::format("cannot remove {}: {}; delete it yourself", path.generic_string(), error.message()));
  }
}

Bulk bulk_of(const fs::path& path, Bulk most) {
  std::error_code error;
  Bulk found{fs::is_regular_file(path, error) ? fs::file_size(path, error) : 0};
  for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error),
       end;
       entry != end && !found.exceeds(most); entry.increment(error)) {
    ++found.files;
    found.bytes += fs::is_regular_file(entry->symlink_status(error)) ? entry->file_size(error) : 0;
  }
  return found;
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
  } else if (!error && !backend::can_write_in(folder)) {
    error = std::error_code(errno, std::generic_category());
  }
  if (error) {
    throw UsageError(fmt::format("cannot write {}: {}; choose another path", path.string(), error.message()));
  }
}

TemporaryDirectory::TemporaryDirectory() {
  const fs::path parent = fs::absolute(backend::temporary_root());
  if (static bool has_swept = false; !std::exchange(has_swept, true)) {
    remove_abandoned_folders(parent);
  }
  // Another driver may take a new folder for an abandoned one, before it is locked.
  for (int tries = 0; !lock_ && tries < 3; ++tries) {
    const auto made = backend::make_private_folder(parent / temporary_prefix);
    if (!made) {
      throw Error(fmt::format("cannot create a folder in {}: {}; set TMPDIR to a writable folder",
                              parent.generic_string(), std::strerror(errno)));
    }
    path_ = *made;
    lock_ = backend::claim_folder(path_);
  }
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  remove_tree(path_, ignored);
}

}  // namespace tandem
