#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <tuple>

#include "process/backend.hpp"
#include "process/unix/descriptors.hpp"

namespace tandem {
namespace {

/// Nobody reads the pipe, so it stays readable.
Ends* interrupt_pipe = nullptr;

}  // namespace

int interrupt_descriptor() {
  return interrupt_pipe == nullptr || backend::are_interrupts_held() ? -1 : interrupt_pipe->first.get();
}

void backend::call_on_interrupt(void (*handler)(int)) {
  static Ends ends = make_pipe();
  interrupt_pipe = &ends;
  ::fcntl(ends.second.get(), F_SETFL, O_NONBLOCK);
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // nohup asks for it to stay ignored
    ::sigaction(SIGHUP, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

void backend::wake_waits() { std::ignore = ::write(interrupt_pipe->second.get(), "", 1); }

void backend::wait_for(Seconds duration) {
  pollfd interrupt{interrupt_descriptor(), POLLIN, 0};
  ::poll(&interrupt, 1, static_cast<int>(duration.count() * 1000));
}

/// The C library tells these names only from glibc 2.32 on.
std::string backend::describe_signal(int code) {
  static const std::map<int, const char*> names{
      {SIGABRT, "SIGABRT"}, {SIGALRM, "SIGALRM"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGHUP, "SIGHUP"},   {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"},
      {SIGPIPE, "SIGPIPE"}, {SIGQUIT, "SIGQUIT"}, {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},
      {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}, {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}};
  return fmt::format("{} (signal {})", names.contains(code) ? names.at(code) : ::strsignal(code), code);
}

}  // namespace tandem
