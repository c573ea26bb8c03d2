#pragma once

namespace tandem {

/// From now on the calling process dies of SIGSYS before it changes a file, takes a lock, opens a socket or
/// starts a thread or process: whatever two copies of one program could collide on. Watching a first run
/// instead would miss a program that does so only sometimes. Safe between vfork and exec.
bool install_guard(bool allows_threads);

/// Whether this kernel and architecture support it.
bool guard_available();

}  // namespace tandem
