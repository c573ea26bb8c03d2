// Compiled alone: CLI11 is slow to compile, and nothing else sees it.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/subcommand.hpp"
#include "model/version.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

void print_overview(std::FILE* to, const std::vector<Subcommand>& all) {
  fmt::print(to, "Tandem measures old and new side by side until the answer is certain.\n\n");
  fmt::print(to, "Usage: tandem COMMAND [OPTIONS]    (tandem COMMAND --help lists them)\n\n");
  for (const auto& command : all) {
    if (!command.internal) {
      fmt::print(to, "  {:<12}{}\n", command.name, command.summary);
    }
  }
  fmt::print(
      to, "\nExit status: 0 passed, 1 regressed, 2 wrong usage, 3 failed or nothing measured, 77 skipped.\n");
}

/// Spells an option as its table entry does; any other word is returned as it is.
std::string canonical(const Subcommand& command, const std::string& word) {
  const auto equals = std::min(word.find('='), word.size());
  std::string name = word.substr(0, equals);
  std::replace(name.begin(), name.end(), '_', '-');
  for (const auto& option : command.options) {
    if (name == option.name || (command.single_dash && "-" + name == option.name)) {
      return option.name + word.substr(equals);
    }
  }
  return word;
}

/// Absent if help was asked for and printed.
std::optional<Arguments> parse(const Subcommand& command, std::span<const std::string> words) {
  CLI::App app(command.summary, fmt::format("tandem {} {}", command.name, command.operands));
  // CLI11 would split an operand such as "[a,b]", so operands are taken from what it leaves over.
  app.allow_extras();
  app.get_formatter()->column_width(36);
  Arguments arguments;
  for (const auto& option : command.options) {
    const std::string names = option.alias.empty() ? option.name : option.alias + "," + option.name;
    if (option.value.empty()) {
      app.add_flag(names, option.help)->disable_flag_override();
    } else {
      app.add_option(names, option.help)
          ->type_name(option.value)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
  const auto separator = std::find(words.begin(), words.end(), "--");
  std::vector<std::string> reversed;
  std::transform(std::make_reverse_iterator(separator), words.rend(), std::back_inserter(reversed),
                 [&](const std::string& word) { return canonical(command, word); });
  try {
    app.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see tandem {} --help", error.what(), command.name));
  }
  for (const auto& option : command.options) {
    if (const auto& given = app.get_option(option.name)->results(); !given.empty()) {
      arguments.options[option.name] = given;
      if (option.of_job != nullptr) {
        arguments.settings.add(*option.of_job, {given, option.name});
      }
    }
  }
  for (const auto& word : app.remaining()) {
    if (word.size() > 1 && word[0] == '-') {
      throw UsageError(
          unknown_choice("option", word.substr(0, word.find('=')), names_of(command.options, &Option::name)));
    }
    arguments.operands.push_back(word);
  }
  if (separator != words.end()) {
    arguments.operands.insert(arguments.operands.end(), separator + 1, words.end());
  }
  if (command.operands.empty() && !arguments.operands.empty()) {
    throw UsageError(
        fmt::format("unexpected '{}'; see tandem {} --help", arguments.operands[0], command.name));
  }
  return arguments;
}

}  // namespace

ExitStatus dispatch(std::span<const std::string> words) {
  const auto all = subcommands();
  if (words.empty() || words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print_overview(words.empty() ? stderr : stdout, all);
    return words.empty() ? ExitStatus::usage : ExitStatus::passed;
  }
  if (words[0] == "--version") {
    fmt::print("tandem {}\n", driver_version);
    return ExitStatus::passed;
  }
  std::vector<std::string> names;
  for (const auto& command : all) {
    if (command.name == words[0]) {
      const auto arguments = parse(command, words.subspan(1));
      return arguments ? command.run(*arguments) : ExitStatus::passed;
    }
    if (!command.internal) {
      names.push_back(command.name);
    }
  }
  throw UsageError(unknown_choice("command", words[0], names));
}

}  // namespace tandem
