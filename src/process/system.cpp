#include "process/system.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <ctime>
#include <sstream>

#include "model/host.hpp"
#include "process/backend.hpp"

namespace tandem {
namespace {

/// The file may have a suffix that the path lacks.
std::optional<fs::path> program_at(const fs::path& path) {
  for (const fs::path& file : {fs::path(path) += conventions().program_suffix, path}) {
    if (std::error_code ignored; backend::is_runnable(file) && fs::is_regular_file(file, ignored)) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<fs::path> find_program(const std::string& name, const std::optional<std::string>& search_path) {
  if (names_a_folder(name)) {
    return program_at(name);
  }
  std::istringstream folders(search_path ? *search_path
                                         : environment_variable("PATH").value_or("/usr/bin:/bin"));
  for (std::string folder; std::getline(folders, folder, conventions().list_separator);) {
    if (const auto found = program_at(fs::path(folder.empty() ? "." : folder) / name)) {
      return fs::absolute(*found);
    }
  }
  return std::nullopt;
}

std::optional<fs::path> program_of(const Command& command) {
  if (command.argv.empty()) {
    return std::nullopt;
  }
  const auto path = command.environment.find("PATH");
  return names_a_folder(command.argv[0])
             ? command.argv[0]
             : find_program(command.argv[0], path == command.environment.end() ? std::nullopt : path->second);
}

std::map<std::string, std::string> describe_machine() {
  const backend::Machine machine = backend::read_machine();
  return {{"host", machine.host},
          {"kernel", machine.kernel},
          {"architecture", machine.architecture},
          {"processor", machine.processor},
          {"cores", std::to_string(allowed_cores().size())},
          {"memory", fmt::format("{} MiB", machine.memory_bytes >> 20)}};
}

std::string timestamp_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace tandem
