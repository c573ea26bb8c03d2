// Compiled alone: it sees Boost.Process.
#include "process/unix/spawn.hpp"

#define BOOST_POSIX_HAS_VFORK 1

#include <unistd.h>

#include <csignal>

#include "process/backend.hpp"
#include "process/boost_process.inc"
#include "process/system.hpp"
#include "process/unix/kernel.hpp"

#if BOOST_VERSION >= 108600
#include <boost/process/v1/posix.hpp>
#else
#include <boost/process/posix.hpp>
#endif

namespace tandem {
namespace {

/// Runs between vfork and exec, so it makes system calls and nothing else.
bool prepare_child(const SpawnRequest& request, pid_t parent) {
  sigset_t none;
  sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGPIPE, SIG_DFL);
  if (::setpgid(0, 0) != 0 || !kernel::isolate_child(parent) || ::dup2(request.input, 0) < 0 ||
      ::dup2(request.output, 1) < 0 || ::dup2(request.error, 2) < 0) {
    return false;
  }
  int number = first_inherited_descriptor;
  for (const int descriptor : request.inherited) {
    if (::dup2(descriptor, number++) < 0) {
      return false;
    }
  }
  return (request.directory.empty() || ::chdir(request.directory.c_str()) == 0) &&
         (!request.core || kernel::send_back(parent)) &&
         (!request.guarded || kernel::guard_child(request.allows_threads));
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
    if (!prepare_child(request, parent)) {
      launcher.set_error(std::error_code(errno, std::system_category()), "setup");
      ::_exit(127);
    }
  }

  const SpawnRequest& request;
  std::vector<char*> argv = for_exec(request.argv);
  std::vector<char*> environment = for_exec(request.environment);
  pid_t parent = ::getpid();
};

}  // namespace

std::optional<SpawnRequest> to_spawn_request(const Command& command) {
  const auto program = program_of(command);
  if (!program) {
    return std::nullopt;
  }
  return SpawnRequest{.program = *program,
                      .argv = command.argv,
                      .environment = backend::environment_with(command.environment),
                      .directory = command.directory};
}

int spawn(const SpawnRequest& request) {
  std::error_code error;
  ChildSetup setup(request);
  if (request.core && !kernel::go_to_core(*request.core)) {
    return -errno;
  }
  bp::child child = request.use_fork || !kernel::traits().has_vfork
                        ? bp::child(setup, error)
                        : bp::child(setup, error, bp::posix::use_vfork);
  if (error) {
    if (request.core) {
      kernel::send_back(setup.parent);
    }
    return -error.value();
  }
  child.detach();
  return child.id();
}

}  // namespace tandem
