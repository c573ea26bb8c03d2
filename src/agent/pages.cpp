#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "agent/agent.hpp"

namespace tandem::agent {
namespace {

/// Copying takes about a millisecond for each megabyte, in every launch.
constexpr std::size_t most_copied_bytes = std::size_t{16} << 20;

/// Both sides use the very same file of these.
bool is_shared_by_sides(const char* name) {
  const auto starts_with = [&](const char* prefix) {
    return std::strncmp(name, prefix, std::strlen(prefix)) == 0;
  };
  return starts_with("/lib") || starts_with("/usr/lib") || starts_with("/proc/") || starts_with("linux-");
}

int copy_code_of(dl_phdr_info* object, std::size_t /*size*/, void* bytes_left) {
  auto& left = *static_cast<std::size_t*>(bytes_left);
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const std::uintptr_t start = (object->dlpi_addr + segment.p_vaddr) / page * page;
    const std::size_t size = object->dlpi_addr + segment.p_vaddr + segment.p_filesz - start;
    if (segment.p_type != PT_LOAD || segment.p_flags != (PF_R | PF_X) || size > left ||
        is_shared_by_sides(object->dlpi_name)) {
      continue;
    }
    auto* const code =
        reinterpret_cast<char*>(start);  // NOLINT(performance-no-int-to-ptr): the loader gives numbers
    if (::mprotect(code, size, PROT_READ | PROT_WRITE | PROT_EXEC) == 0) {
      for (std::size_t offset = 0; offset < size; offset += page) {
        volatile char& first = code[offset];
        first = static_cast<char>(first);
      }
      ::mprotect(code, size, PROT_READ | PROT_EXEC);
      left -= size;
    }
  }
  return 0;
}

}  // namespace

void move_code_to_fresh_pages() {
  std::size_t left = most_copied_bytes;
  ::dl_iterate_phdr(copy_code_of, &left);
}

}  // namespace tandem::agent
