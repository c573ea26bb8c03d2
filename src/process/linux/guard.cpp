#include "process/guard.hpp"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "process/unix/kernel.hpp"

namespace tandem {
namespace {

#if defined(__x86_64__)
constexpr std::uint32_t guard_architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr std::uint32_t guard_architecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t guard_architecture = 0;
#endif

constexpr std::uint32_t clone3_call = 435;

// The last three are io_uring_setup, clone3 and openat2, whose numbers are the same everywhere.
constexpr auto forbidden_calls = std::to_array<std::uint32_t>({
#if defined(__x86_64__)
  SYS_fork, SYS_vfork, SYS_creat, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename, SYS_renameat, SYS_link,
      SYS_symlink, SYS_mknod,
#elif defined(__aarch64__)
  SYS_renameat,
#endif
      SYS_clone, SYS_socket, SYS_flock, SYS_truncate, SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_linkat,
      SYS_symlinkat, SYS_mknodat, SYS_shmget, SYS_semget, SYS_msgget, SYS_mq_open, 425, clone3_call, 437
});

/// A seccomp program on the stack, since a vfork child must not allocate.
class GuardProgram {
 public:
  explicit GuardProgram(bool allows_threads) {
    load(offsetof(seccomp_data, arch));
    add(BPF_JMP | BPF_JEQ | BPF_K, guard_architecture, 1, 0);
    answer(SECCOMP_RET_KILL_PROCESS);
    load(offsetof(seccomp_data, nr));
    if (allows_threads) {
      allow_threads();
    }
    for (const auto call : forbidden_calls) {
      add(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1);
      answer(SECCOMP_RET_KILL_PROCESS);
    }
#ifdef SYS_open
    forbid_writing(SYS_open, 1);
#endif
    forbid_writing(SYS_openat, 2);
    answer(SECCOMP_RET_ALLOW);
  }

  sock_fprog get() { return {size_, code_.data()}; }

 private:
  void add(std::uint16_t operation, std::uint32_t value, std::uint8_t if_true, std::uint8_t if_false) {
    code_[size_++] = {operation, if_true, if_false, value};
  }
  void load(std::size_t offset) { add(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset), 0, 0); }
  void answer(std::uint32_t action) { add(BPF_RET | BPF_K, action, 0, 0); }

  /// A filter cannot read the flags of clone3. The C library uses clone if that is missing.
  void allow_threads() {
    add(BPF_JMP | BPF_JEQ | BPF_K, clone3_call, 0, 1);
    answer(SECCOMP_RET_ERRNO | ENOSYS);
    add(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 4);
    load(offsetof(seccomp_data, args));
    add(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 0, 1);
    answer(SECCOMP_RET_ALLOW);
    answer(SECCOMP_RET_KILL_PROCESS);
  }

  void forbid_writing(std::uint32_t call, std::size_t flags_argument) {
    add(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4);
    load(offsetof(seccomp_data, args) + flags_argument * sizeof(std::uint64_t));
    add(BPF_JMP | BPF_JSET | BPF_K, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1);
    answer(SECCOMP_RET_KILL_PROCESS);
    answer(SECCOMP_RET_ALLOW);
  }

  std::array<sock_filter, 2 * forbidden_calls.size() + 24> code_{};
  unsigned short size_ = 0;
};

}  // namespace

/// From now on the calling process dies of SIGSYS before it changes a file, takes a lock, opens a socket or
/// starts a thread or process: whatever two copies of one program could collide on. Watching a first run
/// instead would miss a program that does so only sometimes.
bool kernel::guard_child(bool allows_threads) {
  // A limit of one byte also stops the kernel from calling a crash reporter.
  const rlimit no_core{1, 1};
  ::setrlimit(RLIMIT_CORE, &no_core);
  GuardProgram program(allows_threads);
  sock_fprog filter = program.get();
  // Without SPEC_ALLOW older kernels would turn on slow speculation mitigations for the benchmark.
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0;
}

bool guard_available() {
  std::uint32_t action = SECCOMP_RET_KILL_PROCESS;
  return guard_architecture != 0 && ::syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action) == 0;
}

}  // namespace tandem
