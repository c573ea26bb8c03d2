#include <algorithm>
#include <array>

#include "model/error.hpp"
#include "process/system.hpp"
#include "profile/gc_log.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

constexpr std::string_view dart_gc_flag = "--verbose-gc";
/// ZGC reports its pauses under gc+phases only.
constexpr std::string_view jvm_gc_flag = "-Xlog:gc,gc+phases:stderr:tags";

void append_option(Command& command, const char* variable, char separator, std::string_view option) {
  const auto own = command.environment.find(variable);
  std::string value =
      (own != command.environment.end() ? own->second : environment_variable(variable)).value_or("");
  if (!value.empty()) {
    value += separator;
  }
  command.environment[variable] = value.append(option);
}

bool is_dart_runtime(const std::string& word) {
  constexpr std::array<std::string_view, 5> names{"dart", "dartvm", "dartaotruntime",
                                                  "dartaotruntime_product", "dart_precompiled_runtime"};
  return std::ranges::find(names, fs::path(word).filename().generic_string()) != names.end();
}

bool is_dart_snapshot(const std::string& word) {
  const fs::path extension = fs::path(word).extension();
  return !word.starts_with('-') && (extension == ".aot" || extension == ".jit" || extension == ".snapshot");
}

void request_dart_log(Command& command) {
  std::vector<std::string>& argv = command.argv;
  if (const auto runtime = std::ranges::find_if(argv, is_dart_runtime); runtime != argv.end()) {
    argv.emplace(runtime + 1, dart_gc_flag);
    return;
  }
  // A runtime under another name, or a script around one, takes VM flags before the snapshot.
  if (argv.size() > 1 && is_dart_snapshot(argv[1])) {
    argv.emplace(argv.begin() + 1, dart_gc_flag);
  }
  // What `dart compile exe` makes takes VM flags from here alone.
  append_option(command, "DART_VM_OPTIONS", ',', dart_gc_flag);
}

}  // namespace

void require_gc_runtime(std::string_view runtime) {
  if (runtime != "dart" && runtime != "jvm" && runtime != "auto") {
    throw UsageError(unknown_choice("GC log", runtime, {"dart", "jvm", "auto"}));
  }
}

void request_gc_log(Command& command, std::string_view runtime) {
  if (runtime != "jvm") {
    request_dart_log(command);
  }
  if (runtime != "dart") {
    // The environment also reaches a JVM that a script or a harness starts.
    append_option(command, "JAVA_TOOL_OPTIONS", ' ', jvm_gc_flag);
  }
}

}  // namespace tandem
