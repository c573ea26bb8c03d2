#pragma once

#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// Returns false if the descriptor took less than all of it; errno says why.
bool write_all(int descriptor, std::string_view bytes);

/// The bytes of a file, undecoded; absent if it cannot be read.
std::optional<std::string> read_bytes(const fs::path& path);

/// The time of its last change as text, good only for comparing. All missing files have the same.
std::string modification_stamp(const fs::path& file);

/// Creates parent folders, writes beside the file and renames, so that a reader sees all or nothing.
/// A device or pipe, such as /dev/stdout, is written in place. Throws Error.
void write_atomically(const fs::path& path, const std::function<void(std::ostream&)>& write);
void write_atomically(const fs::path& path, std::string_view content);

/// As fs::remove_all, which fails on read-only files under Windows, where git makes many.
void remove_tree(const fs::path& path);
void remove_tree(const fs::path& path, std::error_code& error);

struct Bulk {
  std::uintmax_t bytes = 0;
  std::uintmax_t files = 0;

  bool exceeds(const Bulk& most) const { return bytes > most.bytes || files > most.files; }
};

/// Of a file or a folder, without what links point to. Counting ends once it exceeds `most`.
Bulk bulk_of(const fs::path& path, Bulk most = {UINTMAX_MAX, UINTMAX_MAX});

/// Throws UsageError unless write_atomically could create the file; call it before long work.
void require_writable(const fs::path& path);

/// A new private folder, removed with everything in it. If this process is killed, the next driver removes
/// it.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Descriptor lock_;
};

}  // namespace tandem
