#include "process/signals.hpp"

#include <fmt/core.h>

#include <csignal>
#include <map>
#include <thread>

#include "process/backend.hpp"
#include "process/system.hpp"
#include "process/windows/native.hpp"

namespace tandem {
namespace {

HANDLE interrupted = nullptr;

}  // namespace

HANDLE interrupt_event() { return backend::are_interrupts_held() ? nullptr : interrupted; }

void backend::call_on_interrupt(void (*handler)(int)) {
  interrupted = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
  for (const int signal : {SIGINT, SIGBREAK, SIGTERM}) {
    std::signal(signal, handler);
  }
}

void backend::wake_waits() { ::SetEvent(interrupted); }

void backend::wait_for(Seconds duration) {
  const auto milliseconds = static_cast<DWORD>(duration.count() * 1000);
  if (interrupt_event() == nullptr) {
    ::Sleep(milliseconds);
  } else {
    ::WaitForSingleObject(interrupt_event(), milliseconds);
  }
}

void end_with_parent() {
  std::thread([parent =
                   own_handle(::OpenProcess(SYNCHRONIZE, FALSE, static_cast<DWORD>(parent_process_id())))] {
    if (::WaitForSingleObject(parent.get(), INFINITE) == WAIT_OBJECT_0) {
      std::raise(SIGTERM);
    }
  }).detach();
}

std::string backend::describe_signal(int code) {
  static const std::map<std::uint32_t, const char*> names{{0xC0000005, "an access violation"},
                                                          {0xC000001D, "an illegal instruction"},
                                                          {0xC0000094, "a division by zero"},
                                                          {0xC00000FD, "a stack overflow"},
                                                          {0xC0000135, "a missing DLL"},
                                                          {0xC0000139, "a DLL that lacks a function"},
                                                          {0xC000013A, "Ctrl-C"},
                                                          {0xC0000374, "a corrupt heap"},
                                                          {0xC0000409, "an abort or a failed check"}};
  const auto status = static_cast<std::uint32_t>(code);
  return fmt::format("{} (status 0x{:X})", names.contains(status) ? names.at(status) : "an exception",
                     status);
}

}  // namespace tandem
