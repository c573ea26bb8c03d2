#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "process/files.hpp"

/// What the common files of process/ need from a system. Nothing outside this folder calls these.
namespace tandem::backend {

int process_id();

/// As NAME=value, with the changes applied to this process's own.
std::vector<std::string> environment_with(const Environment& changes);

bool is_runnable(const fs::path& file);
bool can_write_in(const fs::path& folder);

/// Opens a file that bytes are added to. On failure errno says why.
Descriptor open_to_append(const fs::path& file);

std::error_code replace_file(const fs::path& fresh, const fs::path& target);

fs::path temporary_root();

/// Makes a folder that only this user can enter, named by the prefix and random letters. On failure errno
/// says why.
std::optional<fs::path> make_private_folder(const fs::path& prefix);

/// Empty if another process has claimed the folder, or it is gone. The claim ends with the descriptor.
Descriptor claim_folder(const fs::path& folder);

/// Creates it if need be, so that every user can open it. On failure errno says why.
Descriptor open_lock_file(const fs::path& path);

/// Does not wait. On failure errno is EWOULDBLOCK if another process has the lock.
bool try_lock(const Descriptor& file, bool shared);

struct LockHolder {
  std::string description;
  bool is_stopped = false;
};

/// Those that can be seen from here.
std::vector<LockHolder> holders_of(const Descriptor& file);

/// What ended a program with Ending::signalled, as in "SIGSEGV (signal 11)".
std::string describe_signal(int code);

struct Machine {
  std::string host;
  std::string kernel;
  std::string architecture;
  std::string processor = "unknown";
  std::int64_t memory_bytes = 0;
};

Machine read_machine();

/// Has the system call the handler when it asks this process to stop.
void call_on_interrupt(void (*handler)(int signal));

/// Ends the waits of this process, now and from now on. A signal handler may call it.
void wake_waits();

/// Ends early if `wake_waits` is called, unless interrupts are held back.
void wait_for(Seconds duration);

/// Whether an Uninterruptible exists. This one is the common files' own.
bool are_interrupts_held();

}  // namespace tandem::backend
