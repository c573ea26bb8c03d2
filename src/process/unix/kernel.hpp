#pragma once

#include <poll.h>

#include <set>
#include <span>

#include "process/unix/spawn.hpp"

/// Where Linux and other Unix systems differ in how programs are started and watched.
namespace tandem::kernel {

struct Traits {
  bool has_vfork = false;  ///< A real one, whose child shares its parent's memory.
  std::int64_t rss_unit = 1024;
  const char* open_descriptors = "/dev/fd";  ///< The folder that lists them.
};

Traits traits();

std::optional<std::string> processor_name();

/// Confines this thread, and the programs it starts, to these cores. On failure errno says why.
bool run_only_on(const std::vector<int>& cores);

// A child that moved itself to its core would seem to have waited. So its parent moves there, and is sent
// back by the child, or by itself if there is none. On failure errno says why.
bool go_to_core(int core);
bool send_back(int parent);

// These two run between vfork and exec. The first comes before the descriptors are arranged.
bool isolate_child(int parent);
bool guard_child(bool allows_threads);

void enlarge_pipe(int descriptor, std::size_t bytes);

/// Sets up the process that starts programs, whose signals are all blocked. The result becomes readable when
/// a child ends.
Descriptor become_supervisor();

void wait_for_any(std::span<pollfd> descriptors, std::chrono::nanoseconds longest);

/// Adds what can only be read between a child's end and its reaping.
void read_before_reaping(int child, Usage& usage);

/// Kills the child, and those of its descendants that can be found without reaping it.
void kill_family(int child);

/// The children of this process. Where it adopts orphans, they include every orphaned descendant.
std::set<int> child_processes();

/// Kills and reaps the descendants that it has adopted, but for the trees under `spared`.
void kill_strays(const std::set<int>& spared = {});

}  // namespace tandem::kernel
