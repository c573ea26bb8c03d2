#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "process/unix/kernel.hpp"

namespace tandem::kernel {

std::set<int> child_processes() {
  std::set<int> children;
  siginfo_t any{};
  if (::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) {
    return children;  // the usual case, at the cost of one system call
  }
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator("/proc", ignored)) {
    const int pid = std::atoi(entry.path().filename().c_str());
    const std::string stat = pid > 0 ? read_bytes(entry.path() / "stat").value_or("") : "";
    // "pid (name) S parent ...", where the name may hold brackets.
    const auto name_end = stat.rfind(") ");
    if (name_end != std::string::npos && std::atoi(stat.c_str() + name_end + 4) == ::getpid()) {
      children.insert(pid);
    }
  }
  return children;
}

void kill_strays(const std::set<int>& spared) {
  // Each death hands the victim's own children to us.
  for (bool killed = true; killed;) {
    killed = false;
    for (const int pid : child_processes()) {
      if (!spared.contains(pid) && ::kill(pid, SIGKILL) == 0) {
        ::waitpid(pid, nullptr, 0);
        killed = true;
      }
    }
  }
}

}  // namespace tandem::kernel
