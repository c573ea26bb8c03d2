#include "variant/link_command.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "process/files.hpp"
#include "process/run.hpp"
#include "text/regex.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/settings.hpp"

namespace tandem {
namespace {

std::string ninja_commands(const Project& project, const Build& build, const fs::path& file) {
  Command ask{{read_cmake_cache(build.build_dir)["CMAKE_MAKE_PROGRAM"].value, "-C",
               build.build_dir.generic_string()}};
  if (project.multi_config) {
    ask.argv.insert(ask.argv.end(), {"-f", fmt::format("build-{}.ninja", build.info.build_type)});
  }
  const fs::path below = file.lexically_relative(build.build_dir);
  ask.argv.insert(ask.argv.end(),
                  {"-t", "commands", "-s", (*below.begin() == ".." ? file : below).generic_string()});
  return run_tool(ask).out;
}

/// Empty if there is none. Make runs its lines three folders further up.
fs::path link_script(const Build& build, const std::string& target) {
  const auto listed = read_bytes(build.build_dir / "CMakeFiles/TargetDirectories.txt").value_or("");
  for (const auto folder : split_fields(listed, '\n')) {
    if (folder.ends_with("/CMakeFiles/" + target + ".dir")) {
      return fs::path(folder) / "link.txt";
    }
  }
  return {};
}

/// Of the commands in the text, the one that writes the file.
std::vector<std::string> command_for(std::string_view text, const fs::path& folder, const fs::path& file) {
  for (const auto line : split_fields(text, '\n')) {
    const auto words = split_words(line);
    for (auto start = words.begin(); start < words.end();) {
      const auto end = std::find(start, words.end(), "&&");
      const auto option = std::find(start, end, "-o");
      if (std::error_code ignored; end - option > 1 && fs::equivalent(folder / option[1], file, ignored)) {
        return {start, end};
      }
      start = end == words.end() ? end : end + 1;
    }
  }
  return {};
}

bool is_input(const std::string& word) {
  return !word.starts_with('-') && (word.ends_with(".o") || word.ends_with(".a"));
}

/// Gives each of the words in a list such as `-Wl,--gc-sections,-Map,file` a `-Wl,` of its own.
std::vector<std::string> with_lists_apart(const std::vector<std::string>& words) {
  constexpr std::string_view prefix = "-Wl,";
  std::vector<std::string> apart;
  for (const std::string_view word : words) {
    if (!word.starts_with(prefix)) {
      apart.emplace_back(word);
      continue;
    }
    for (const auto part : split_fields(word.substr(prefix.size()), ',')) {
      apart.push_back(fmt::format("{}{}", prefix, part));
    }
  }
  return apart;
}

/// Maps, dependency files and the like belong to the build's own link.
void drop_other_outputs(std::vector<std::string>& words) {
  static const Regex output("^(-Wl,)?--?(Map|dependency-file|out-implib|why-extract|reproduce)(=|$)");
  for (auto word = words.begin(); word != words.end();) {
    if (!output.search(*word)) {
      ++word;
      continue;
    }
    const bool has_value = contains(*word, "=");
    auto end = word + 1;
    for (int values = has_value ? 0 : 1; values > 0 && end != words.end(); ++end) {
      values -= *end == "-Xlinker" ? 0 : 1;
    }
    word = words.erase(word[-1] == "-Xlinker" ? word - 1 : word, end);
  }
}

}  // namespace

LinkCommand::LinkCommand(const Project& project, const Build& build, const std::string& target,
                         const fs::path& file) {
  if (project.generator.starts_with("Ninja")) {
    command_ = {.argv = command_for(ninja_commands(project, build, file), build.build_dir, file),
                .directory = build.build_dir};
  } else {
    const fs::path script = link_script(build, target);
    command_.directory = script.parent_path().parent_path().parent_path();
    command_.argv = command_for(read_bytes(script).value_or(""), command_.directory, file);
  }
  command_.argv = with_lists_apart(command_.argv);
  static const Regex script("^(-Wl,)?(-T|--script)");
  if (std::ranges::any_of(command_.argv, [](const std::string& word) { return script.search(word); })) {
    throw Error(fmt::format("{} is linked by a linker script", target));
  }
  if (input_count() == 0) {
    throw Error(fmt::format("no command that links {} from object files was found", target));
  }
  drop_other_outputs(command_.argv);
}

std::size_t LinkCommand::input_count() const {
  return static_cast<std::size_t>(std::ranges::count_if(command_.argv, is_input));
}

Command LinkCommand::with(const fs::path& output, const std::vector<fs::path>& paddings) const {
  Command command{.directory = command_.directory};
  std::size_t place = 0;
  for (const std::string& word : command_.argv) {
    const bool is_output = !command.argv.empty() && command.argv.back() == "-o";
    if (is_input(word) && !is_output && place < paddings.size() && !paddings[place++].empty()) {
      command.argv.insert(command.argv.end(), {"-Wl,-u," + paddings[place - 1].stem().generic_string(),
                                               paddings[place - 1].generic_string()});
    }
    command.argv.push_back(is_output ? output.generic_string() : word);
  }
  command.argv.emplace_back("-Wl,--strip-debug");
  return command;
}

}  // namespace tandem
