// Compiled alone: the only file that sees Boost.Process.
#include "process/spawn.hpp"

#define BOOST_PROCESS_USE_STD_FS
#define BOOST_POSIX_HAS_VFORK 1

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <boost/version.hpp>
#include <csignal>
#if BOOST_VERSION >= 108600
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/error.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/posix.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/posix.hpp>
namespace bp = boost::process;
#endif

#include "process/guard.hpp"
#include "process/system.hpp"

namespace tandem {
namespace {

std::vector<char*> to_pointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

/// Runs between vfork and exec, so it makes system calls and nothing else.
bool prepare_child(const SpawnRequest& request, pid_t parent, const cpu_set_t& parent_cores) {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);
  if (::setpgid(0, 0) != 0 || ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent ||
      ::dup2(request.input, 0) < 0 || ::dup2(request.output, 1) < 0 || ::dup2(request.error, 2) < 0) {
    return false;
  }
#ifdef SYS_close_range
  constexpr unsigned close_on_exec = 1U << 2;  // CLOSE_RANGE_CLOEXEC
  ::syscall(SYS_close_range, 3, ~0U, close_on_exec);
#endif
  int number = first_inherited_descriptor;
  for (const int descriptor : request.inherited) {
    if (::dup2(descriptor, number++) < 0) {
      return false;
    }
  }
  return (request.directory.empty() || ::chdir(request.directory.c_str()) == 0) &&
         (!request.core || ::sched_setaffinity(parent, sizeof parent_cores, &parent_cores) == 0) &&
         (!request.guarded || install_guard(request.allows_threads));
}

struct ChildSetup : bp::extend::handler {
  explicit ChildSetup(const SpawnRequest& what) : request(what) {}

  template <class Launcher>
  void on_setup(Launcher& launcher) {
    launcher.exe = request.program.c_str();
    launcher.cmd_line = argv.data();
    launcher.env = environment.data();
  }

  template <class Launcher>
  void on_exec_setup(Launcher& launcher) const {
    if (!prepare_child(request, parent, parent_cores)) {
      launcher.set_error(std::error_code(errno, std::system_category()), "setup");
      ::_exit(127);
    }
  }

  const SpawnRequest& request;
  std::vector<char*> argv = to_pointers(request.argv);
  std::vector<char*> environment = to_pointers(request.environment);
  pid_t parent = ::getpid();
  cpu_set_t parent_cores{};
};

}  // namespace

std::optional<SpawnRequest> to_spawn_request(const Command& command) {
  if (command.argv.empty()) {
    return std::nullopt;
  }
  SpawnRequest request{.program = command.argv[0], .argv = command.argv, .directory = command.directory};
  if (request.program.find('/') == std::string::npos) {
    const auto path = command.environment.find("PATH");
    const auto found =
        find_program(request.program, path == command.environment.end() ? std::nullopt : path->second);
    if (!found) {
      return std::nullopt;
    }
    request.program = *found;
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (!command.environment.contains(std::string(text.substr(0, text.find('='))))) {
      request.environment.emplace_back(text);
    }
  }
  for (const auto& [name, value] : command.environment) {
    if (value) {
      request.environment.push_back(name + "=" + *value);
    }
  }
  return request;
}

int spawn(const SpawnRequest& request) {
  std::error_code error;
  ChildSetup setup(request);
  // A child that moved itself would seem to have waited. It inherits the core instead, and frees its parent.
  if (request.core && (::sched_getaffinity(0, sizeof setup.parent_cores, &setup.parent_cores) != 0 ||
                       !run_only_on({*request.core}))) {
    return -errno;
  }
  bp::child child =
      request.use_fork ? bp::child(setup, error) : bp::child(setup, error, bp::posix::use_vfork);
  if (error) {
    if (request.core) {
      ::sched_setaffinity(0, sizeof setup.parent_cores, &setup.parent_cores);
    }
    return -error.value();
  }
  child.detach();
  return child.id();
}

}  // namespace tandem
