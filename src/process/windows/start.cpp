// Compiled alone: it sees Boost.Process.
#include "process/windows/start.hpp"

// Boost.Process needs this one, and does not include it.
#include <boost/winapi/handle_info.hpp>

#include "model/error.hpp"
#include "process/backend.hpp"
#include "process/boost_process.inc"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

#if BOOST_VERSION >= 108600
#include <boost/process/v1/start_dir.hpp>
#else
#include <boost/process/start_dir.hpp>
#endif

namespace tandem {
namespace {

Handle copy_of(HANDLE handle) {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), handle, ::GetCurrentProcess(), &copy, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
  return Handle(copy);
}

/// Boost's own quoting drops empty arguments, and breaks those that end in a backslash.
struct ChildSetup : bp::extend::handler {
  template <class Launcher>
  void on_setup(Launcher& launcher) {
    launcher.exe = program.c_str();
    launcher.cmd_line = line.data();
    launcher.env = environment.data();
    // In a group of its own it does not see Ctrl-C, whose meaning the driver decides.
    launcher.creation_flags |= CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP;
    launcher.inherit_handles = true;
    launcher.startup_info.dwFlags |= STARTF_USESTDHANDLES;
    launcher.startup_info.hStdInput = streams[0];
    launcher.startup_info.hStdOutput = streams[1];
    launcher.startup_info.hStdError = streams[2];
  }

  template <class Launcher>
  void on_success(Launcher& launcher) const {
    started->process = copy_of(launcher.proc_info.hProcess);
    started->thread = copy_of(launcher.proc_info.hThread);
  }

  std::wstring program;
  std::wstring line;
  std::wstring environment;
  std::array<HANDLE, 3> streams{};
  Started* started = nullptr;
};

/// The system runs such a file through cmd, which reads its arguments as commands.
void require_plain_words_for_batch_file(const fs::path& program, const std::vector<std::string>& argv) {
  const std::string extension = lower_case(program.extension().generic_string());
  for (const std::string& word : argv) {
    if ((extension == ".bat" || extension == ".cmd") &&
        word.find_first_of("%!^&|<>\"\r\n") != std::string::npos) {
      throw Error("the batch file " + program.generic_string() + " cannot safely be given " +
                  quote_word(word) + "; name the program that it starts instead");
    }
  }
}

}  // namespace

Started start_suspended(const Command& command, const std::array<HANDLE, 3>& streams) {
  const fs::path directory = fs::absolute(command.directory.empty() ? "." : command.directory);
  const auto named = program_of(command);
  auto program = named ? find_program((directory / *named).generic_string()) : std::nullopt;
  if (!program) {
    return {.error = ENOENT};
  }
  require_plain_words_for_batch_file(*program, command.argv);
  std::vector<std::string> argv = command.argv;
  std::ranges::replace(argv[0], '/', '\\');
  Started started;
  ChildSetup setup;
  setup.program = program->lexically_normal().make_preferred();
  setup.line = widen(windows_command_line(argv));
  for (const std::string& variable : backend::environment_with(command.environment)) {
    setup.environment += widen(variable) + L'\0';
  }
  setup.streams = streams;
  setup.started = &started;
  std::error_code error;
  bp::child(setup, bp::start_dir(directory.lexically_normal().wstring()), error).detach();
  started.error = error ? errno_for(static_cast<DWORD>(error.value())) : 0;
  return started;
}

}  // namespace tandem
