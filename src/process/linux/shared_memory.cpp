#include "process/shared_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "model/error.hpp"

namespace tandem {

SharedMemory::SharedMemory(const char* name, std::size_t size) : file_(::memfd_create(name, MFD_CLOEXEC)) {
  void* mapped = file_ && ::ftruncate(file_.get(), static_cast<off_t>(size)) == 0
                     ? ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) {
    throw Error(fmt::format("cannot create shared memory: {}", std::strerror(errno)));
  }
  bytes_ = {static_cast<char*>(mapped), size};
}

SharedMemory::~SharedMemory() { ::munmap(bytes_.data(), bytes_.size()); }

fs::path SharedMemory::path() const { return fmt::format("/proc/{}/fd/{}", ::getpid(), file_.get()); }

}  // namespace tandem
