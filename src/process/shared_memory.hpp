#pragma once

#include <cstddef>
#include <span>

#include "process/files.hpp"

namespace tandem {

/// Zeroed memory that other processes of this user can open as a file, and that goes when the driver does.
class SharedMemory {
 public:
  /// Throws Error.
  SharedMemory(const char* name, std::size_t size);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  std::span<char> bytes() const { return bytes_; }
  fs::path path() const;

 private:
  Descriptor file_;
  std::span<char> bytes_;
};

}  // namespace tandem
