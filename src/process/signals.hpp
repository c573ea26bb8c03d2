#pragma once

#include "model/command.hpp"

namespace tandem {

/// From now on SIGINT, SIGTERM and SIGHUP make waiting calls throw Interrupted, so that the driver can keep
/// finished results and clean up. Another signal, a second or two later, ends the driver at once.
void catch_interrupts();

/// From now on the end of the parent process counts as SIGTERM.
void end_with_parent();

/// Throws Interrupted if such a signal has arrived. Long loops that never wait should call it.
void check_interrupt();

/// Whether one has arrived, even while it is held back.
bool is_interrupt_pending();

/// Throws Interrupted.
void sleep_for(Seconds duration);

/// While one exists, interrupts are held back, so that clean-up can still run programs.
class Uninterruptible {
 public:
  Uninterruptible();
  Uninterruptible(const Uninterruptible&) = delete;
  Uninterruptible& operator=(const Uninterruptible&) = delete;
  ~Uninterruptible();
};

/// If a signal was caught, dies of it now, which is what shells and CI runners expect.
void resume_interrupt();

}  // namespace tandem
