#include "pgo/compile.hpp"

#include <algorithm>
#include <ostream>

#include "model/error.hpp"
#include "pgo/dump.hpp"
#include "pgo/evidence.hpp"
#include "pgo/toolchain.hpp"
#include "process/run.hpp"

namespace tandem {
namespace {

fs::path operand_of(const std::vector<std::string>& command, const std::string& option) {
  const auto found = std::find(command.rbegin(), command.rend(), option);
  if (found == command.rend() || found == command.rbegin()) {
    throw UsageError("the compiler's command has no " + option +
                     "; PGO needs the Ninja or Makefile generators");
  }
  return *std::prev(found);
}

/// A profile changes inlining and so brings warnings that the ordinary build lacks, and Clang's evidence is
/// made of warnings. So they must be neither fatal nor silenced.
void let_warnings_pass(std::vector<std::string>& command) {
  std::erase_if(command, [](const std::string& word) { return word == "-w" || word.starts_with("-Werror"); });
  command.insert(command.end(), {"-Wno-error", "-fdiagnostics-color=never", "-fmessage-length=0"});
}

/// GCC looks for the counts beside the object. Returns whether the profile has any for it.
bool place_gcda(const ProfiledBuild& build, const fs::path& object) {
  const auto beside = fs::path(object).replace_extension(".gcda");
  if (build.profile.empty()) {
    return fs::exists(beside);
  }
  const auto relative =
      fs::weakly_canonical(fs::absolute(object)).lexically_relative(fs::canonical(build.tree));
  const auto counts = build.profile / gcda_name(relative);
  fs::remove(beside);
  return fs::exists(counts) && fs::copy_file(counts, beside);
}

void add_clang_flags(const ProfiledBuild& build, std::vector<std::string>& command) {
  command.insert(command.end(), build.profile.empty() ? 0 : 1,
                 "-fprofile-use=" + build.profile.generic_string());
  command.emplace_back("-Wbackend-plugin");
  const auto asks_for_lines = [](const std::string& word) {
    return word == "-g" || word == "-g1" || word == "-g2" || word == "-g3" || word.starts_with("-ggdb") ||
           word.starts_with("-gdwarf") || word == "-glldb";
  };
  if (build.keep_dumps && std::ranges::none_of(command, asks_for_lines)) {
    command.emplace_back("-gline-tables-only");
  }
}

void relay_diagnostics(const fs::path& log, std::ostream& errors) {
  auto reader = open_dump(log);
  while (const auto line = reader.next()) {
    errors << *line << '\n';
  }
}

}  // namespace

bool compile_with_profile(const ProfiledBuild& build, std::vector<std::string> command,
                          std::ostream& errors) {
  const auto object = operand_of(command, "-o");
  const auto source = fs::absolute(operand_of(command, "-c")).lexically_normal();
  const bool gcc = build.compiler_id == "GNU";
  const fs::path dump = object.generic_string() + ".profile";
  // Clang's dump is what it prints.
  const fs::path log = gcc ? fs::path(object.generic_string() + ".log") : dump;
  fs::remove(dump);
  fs::remove(log);

  let_warnings_pass(command);
  const bool profiled = gcc && place_gcda(build, object);
  if (gcc) {
    command.push_back(std::string("-fdump-ipa-profile") +
                      (build.keep_dumps ? "-blocks-details-lineno=" : "=") + dump.generic_string());
  } else {
    add_clang_flags(build, command);
  }
  // A cached object would come without its evidence.
  const auto output = run_tool_logged({command, {{"CCACHE_DISABLE", "1"}}}, log);
  if (!output.succeeded()) {
    relay_diagnostics(log, errors);
    errors << command[0] << ' ' << describe_ending(output) << '\n';
    return false;
  }
  if (object.extension() != ".gch" && object.extension() != ".pch") {
    save_evidence(gcc ? read_gcc_evidence(source, dump, profiled) : read_clang_evidence(source, dump),
                  object);
  }
  if (gcc) {
    fs::remove(log);
  }
  if (!build.keep_dumps) {
    fs::remove(dump);
  }
  return true;
}

}  // namespace tandem
