// An auditing library, as described in rtld-audit(7). The loader shows it each file before any of that
// file's code has run, which a preloaded library cannot rely on.
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <span>

#include "agent/trace_protocol.hpp"
#include "agent/tracer/made_code.hpp"

namespace tandem::trace {
namespace {

#if defined(__aarch64__)
using Instruction = std::uint32_t;
constexpr Instruction breakpoint = 0xd4200000;
constexpr std::uintptr_t bytes_past_breakpoint = 0;
auto& next_instruction(ucontext_t& context) { return context.uc_mcontext.pc; }
#elif defined(__x86_64__)
using Instruction = std::uint8_t;
constexpr Instruction breakpoint = 0xcc;
constexpr std::uintptr_t bytes_past_breakpoint = 1;
auto& next_instruction(ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }
#else
// No changed functions are ever found for other machines, so these are never used.
using Instruction = std::uint8_t;
constexpr Instruction breakpoint = 0;
constexpr std::uintptr_t bytes_past_breakpoint = 0;
auto& next_instruction(ucontext_t& context) { return context.uc_stack.ss_size; }
#endif

static_assert(breakpoint_signal == SIGTRAP);

Log* log = nullptr;

/// A file that is closed keeps its traps. At exit, others' destructors may still call into it.
struct Mapping {
  enum class State { absent, open, closed } state = State::absent;
  std::uintptr_t base = 0;
  std::uintptr_t cookie = 0;
};
std::array<Mapping, most_files> mappings{};
std::array<Instruction, most_traps> replaced{};
std::uint32_t hits_seen = 0;
bool is_handling = false;
int made_code_at_start = 0;  ///< The kernel and an emulator bring some of their own.

Instruction* place_of(std::size_t file, std::uint32_t trap) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
  return reinterpret_cast<Instruction*>(mappings[file].base + log->traps[trap]);
}

/// The page is made writable each time, since the lockstep agent replaces it with a copy that is not.
void put(Instruction* place, Instruction instruction) {
  static const auto page = static_cast<std::uintptr_t>(::getpagesize());
  char* bytes = reinterpret_cast<char*>(place);
  if (::mprotect(bytes - reinterpret_cast<std::uintptr_t>(place) % page, page,
                 PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    log->is_incomplete = true;
    return;
  }
  *place = instruction;
  __builtin___clear_cache(bytes, bytes + sizeof instruction);
}

void note_hit(std::uint32_t trap) {
  struct stat report {};
  ::stat(log->report.data(), &report);
  if (const std::uint32_t index = log->hit_count++; index < most_hits) {
    log->hits[index] = {trap, static_cast<std::uint32_t>(report.st_size)};
  } else {
    log->is_incomplete = true;
  }
}

/// Returns false if the breakpoint there is not one of ours.
bool spring_trap(std::uintptr_t address) {
  for (std::size_t file = 0; file < log->file_count; ++file) {
    const auto* first = log->traps.data() + log->files[file].first;
    const auto* end = log->traps.data() + log->files[file].end;
    const auto* found = std::lower_bound(first, end, address - mappings[file].base);
    if (mappings[file].state != Mapping::State::absent && found != end &&
        *found == address - mappings[file].base) {
      const auto trap = static_cast<std::uint32_t>(found - log->traps.data());
      note_hit(trap);
      put(place_of(file, trap), replaced[trap]);
      return replaced[trap] != breakpoint;
    }
  }
  return false;
}

void set_sprung_traps() {
  for (; hits_seen < std::min<std::size_t>(log->hit_count, most_hits); ++hits_seen) {
    const std::uint32_t trap = log->hits[hits_seen].trap;
    for (std::size_t file = 0; file < log->file_count; ++file) {
      if (mappings[file].state == Mapping::State::open && trap >= log->files[file].first &&
          trap < log->files[file].end) {
        put(place_of(file, trap), breakpoint);
      }
    }
  }
}

void look_for_made_code() {
  if (count_stretches_of_made_code() > made_code_at_start) {
    log->makes_code = true;
  }
}

void handle_signal(int number, siginfo_t* /*details*/, void* context) {
  const int saved_errno = errno;
  auto& next = next_instruction(*static_cast<ucontext_t*>(context));
  if (number != SIGTRAP) {
    set_sprung_traps();
    look_for_made_code();
  } else if (spring_trap(static_cast<std::uintptr_t>(next) - bytes_past_breakpoint)) {
    next -= bytes_past_breakpoint;
  } else {
    ::signal(SIGTRAP, SIG_DFL);
    ::raise(SIGTRAP);
  }
  errno = saved_errno;
}

/// The kernel raises the signal within the very call that writes to the report, so the traps are set again
/// before the next case begins. If it cannot, later cases seem to enter fewer functions than they do.
void start_handling() {
  made_code_at_start = count_stretches_of_made_code();
  struct sigaction action {};
  action.sa_sigaction = handle_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  const int report_signal = SIGRTMAX - 2;  // a second SIGTRAP could swallow that of a breakpoint
  ::sigaddset(&action.sa_mask, report_signal);
  is_handling = ::sigaction(SIGTRAP, &action, nullptr) == 0;
  if (log->report[0] == '\0') {
    return;
  }
  ::sigaction(report_signal, &action, nullptr);
  // An inotify descriptor would serve too, but closing one keeps each process waiting for milliseconds.
  const int folder = ::open(log->report_folder.data(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const f_owner_ex owner{F_OWNER_TID, ::getpid()};
  ::fcntl(folder, F_SETSIG, report_signal);
  ::fcntl(folder, F_SETOWN_EX, &owner);
  ::fcntl(folder, F_NOTIFY, DN_MODIFY | DN_MULTISHOT);
}

void set_traps(std::size_t file, const link_map* map) {
  if (!is_handling) {
    start_handling();
  }
  log->is_incomplete = log->is_incomplete || mappings[file].state == Mapping::State::open;
  mappings[file] = {Mapping::State::open, map->l_addr, reinterpret_cast<std::uintptr_t>(map)};
  for (std::uint32_t trap = log->files[file].first; trap < log->files[file].end; ++trap) {
    replaced[trap] = *place_of(file, trap);
    put(place_of(file, trap), breakpoint);
  }
  log->files[file].loaded = true;
}

/// The first is opened, since an emulator shows the program at /proc/self/exe only to a call that opens it.
bool is_same_file(const char* first, const char* second) {
  struct stat one {};
  struct stat other {};
  const int file = ::open(first, O_PATH | O_CLOEXEC);
  const bool both_exist = ::fstat(file, &one) == 0 && ::stat(second, &other) == 0;
  ::close(file);
  return both_exist && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

void open_log() {
  const char* path = std::getenv(log_variable);
  const int file = path == nullptr ? -1 : *path == '\0' ? log_descriptor : ::open(path, O_RDWR | O_CLOEXEC);
  void* mapped = ::mmap(nullptr, sizeof(Log), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (file != log_descriptor) {  // a launcher passes that one on to the program
    ::close(file);
  }
  log = mapped == MAP_FAILED ? nullptr : static_cast<Log*>(mapped);
  if (log != nullptr && log->takes_output.exchange(false)) {
    const int report = ::open(log->report.data(), O_WRONLY | O_APPEND);
    ::dup2(report, STDOUT_FILENO);
    ::dup2(report, STDERR_FILENO);
    ::close(report);
  }
}

}  // namespace

// The symbols are named apart from the functions, so that these need not repeat the loader's declarations.
#pragma GCC visibility push(default)
unsigned agree_on_version(unsigned version) __asm__("la_version");
unsigned see_opened(link_map* map, Lmid_t space, std::uintptr_t* cookie) __asm__("la_objopen");
unsigned see_closed(const std::uintptr_t* cookie) __asm__("la_objclose");
#pragma GCC visibility pop

unsigned agree_on_version(unsigned version) {
  open_log();
  if (log == nullptr) {
    return 0;
  }
  if (version < 2) {  // which came with glibc 2.35
    log->slows_calls = true;
  }
  return std::min<unsigned>(version, LAV_CURRENT);
}

unsigned see_opened(link_map* map, Lmid_t /*space*/, std::uintptr_t* /*cookie*/) {
  for (Mapping& mapping : std::span(mappings).first(log->file_count)) {
    if (mapping.state == Mapping::State::closed) {
      mapping = {};  // the new file may lie in its place
    }
  }
  for (std::size_t file = 0; file < log->file_count; ++file) {
    if (is_same_file(map->l_name[0] == '\0' ? "/proc/self/exe" : map->l_name, log->files[file].path.data())) {
      set_traps(file, map);
      break;
    }
  }
  return 0;
}

unsigned see_closed(const std::uintptr_t* cookie) {
  for (Mapping& mapping : std::span(mappings).first(log->file_count)) {
    if (mapping.state == Mapping::State::open && mapping.cookie == *cookie) {
      struct sigaction action {};
      ::sigaction(SIGTRAP, nullptr, &action);
      log->is_incomplete = log->is_incomplete || action.sa_sigaction != handle_signal;
      mapping.state = Mapping::State::closed;
      look_for_made_code();
    }
  }
  return 0;
}

}  // namespace tandem::trace
