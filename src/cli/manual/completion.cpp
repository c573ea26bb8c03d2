#include <fmt/core.h>

#include <algorithm>

#include "cli/manual/manual.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The words of a list such as "a|b" or "a, b", separated by spaces; empty if it is anything else.
std::string words_of_list(std::string_view list, char separator) {
  const auto words = split_fields(list, separator);
  std::string joined;
  for (const auto word : words) {
    if (words.size() < 2 || word.empty() ||
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string_view::npos) {
      return "";
    }
    joined.append(joined.empty() ? "" : " ").append(word);
  }
  return joined;
}

/// An option lists its values as its value's name, or after the last colon of its help.
std::string choices_of(const Option& option) {
  const auto named = words_of_list(option.value, '|');
  const auto colon = option.help.rfind(": ");
  return !named.empty() || colon == std::string::npos ? named
                                                      : words_of_list(option.help.substr(colon + 2), ',');
}

bool takes_path(const Option& option) {
  const auto kinds = {"FILE", "PATH", "DIR", "BUILD"};
  return std::any_of(kinds.begin(), kinds.end(),
                     [&](const char* kind) { return contains(option.value, kind); });
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    escaped.append(special.find(letter) == std::string_view::npos ? "" : "\\").push_back(letter);
  }
  return escaped;
}

std::string bash_branches(const Subcommand& command) {
  std::string branches;
  std::string names = "--help";
  std::string without_choices;
  std::string with_paths;
  for (const auto& option : command.options) {
    names += " " + option.name;
    const auto pattern = fmt::format("{}:{}", command.name, option.name) +
                         (option.alias.empty() ? "" : fmt::format("|{}:{}", command.name, option.alias));
    if (const auto choices = choices_of(option); !option.value.empty() && !choices.empty()) {
      branches += fmt::format("    {}) words='{}' ;;\n", pattern, choices);
    } else if (!option.value.empty()) {
      auto& patterns = takes_path(option) ? with_paths : without_choices;
      patterns.append(patterns.empty() ? "" : "|").append(pattern);
    }
  }
  if (!with_paths.empty()) {
    branches += fmt::format("    {}) ;;\n", with_paths);
  }
  if (!without_choices.empty()) {
    branches += fmt::format("    {}) compopt +o default 2>/dev/null ;;\n", without_choices);
  }
  return branches +
         fmt::format("    {}:*) if [[ $current == -* ]]; then words='{}'; else words='{}'; fi ;;\n",
                     command.name, names, words_of_list(command.operands, '|'));
}

std::string zsh_specification(const Option& option, const std::string& spelling) {
  auto text = fmt::format("*{}{}[{}]", spelling, option.value.empty() || spelling == option.alias ? "" : "=",
                          with_backslashes(option.help, "[]\\"));
  if (!option.value.empty()) {
    const auto choices = choices_of(option);
    const std::string otherwise = takes_path(option) ? "_files" : " ";
    text += fmt::format(":{}:{}", with_backslashes(option.value, ":"),
                        choices.empty() ? otherwise : "(" + choices + ")");
  }
  return quote_word(text);
}

std::string fish_quoted(std::string_view text) { return "'" + with_backslashes(text, "'\\") + "'"; }

}  // namespace

std::string bash_completion(const std::vector<Subcommand>& commands) {
  std::string names;
  std::string branches;
  for (const auto& command : commands) {
    names += command.name + " ";
    branches += bash_branches(command);
  }
  return fmt::format(R"(# Bash completion for tandem. Where it offers no words, Bash completes file names.
_tandem() {{
  local command=${{COMP_WORDS[1]}} current=${{COMP_WORDS[COMP_CWORD]}}
  local previous=${{COMP_WORDS[COMP_CWORD-1]}} words=
  if [[ $current == = ]]; then current=; fi
  if [[ $previous == = ]]; then previous=${{COMP_WORDS[COMP_CWORD-2]}}; fi
  if ((COMP_CWORD == 1)); then command=; fi
  case $command:$previous in
    :*) words='{}--help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _tandem tandem
)",
                     names, branches);
}

std::string zsh_completion(const std::vector<Subcommand>& commands) {
  std::string summaries;
  std::string branches;
  for (const auto& command : commands) {
    summaries += fmt::format("  {}\n", quote_word(command.name + ":" + command.summary));
    branches += fmt::format("  {})\n    _arguments -S", command.name);
    for (const auto& option : command.options) {
      for (const auto& spelling : {option.name, option.alias}) {
        branches += spelling.empty() ? "" : " \\\n      " + zsh_specification(option, spelling);
      }
    }
    const auto operands = words_of_list(command.operands, '|');
    branches +=
        fmt::format(" \\\n      '*:operand:{}' ;;\n", operands.empty() ? "_files" : "(" + operands + ")");
  }
  return fmt::format(R"(#compdef tandem
local -a subcommands=(
{})
if ((CURRENT == 2)); then
  _describe command subcommands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     summaries, branches);
}

std::string fish_completion(const std::vector<Subcommand>& commands) {
  std::string script = "# Fish completion for tandem.\n";
  for (const auto& command : commands) {
    script += fmt::format("complete -c tandem -n __fish_use_subcommand -f -a {} -d {}\n", command.name,
                          fish_quoted(command.summary));
    const auto start = fmt::format("complete -c tandem -n '__fish_seen_subcommand_from {}'", command.name);
    if (const auto operands = words_of_list(command.operands, '|'); !operands.empty()) {
      script += fmt::format("{} -f -a '{}'\n", start, operands);
    }
    for (const auto& option : command.options) {
      script += fmt::format("{} {} {}", start, option.name.starts_with("--") ? "-l" : "-o",
                            option.name.substr(option.name.find_first_not_of('-')));
      script += option.alias.empty() ? "" : " -s " + option.alias.substr(1);
      if (!option.value.empty()) {
        script += takes_path(option) ? " -r" : fmt::format(" -x -a '{}'", choices_of(option));
      }
      script += fmt::format(" -d {}\n", fish_quoted(option.help));
    }
  }
  return script;
}

}  // namespace tandem
