#include <iostream>

#include "cli/manual/manual.hpp"
#include "cli/output.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

ExitStatus run_manual(const Arguments& arguments) {
  const std::map<std::string, std::string (*)(const std::vector<Subcommand>&)> writers{
      {"man", manual_page},
      {"markdown", markdown_reference},
      {"bash", bash_completion},
      {"zsh", zsh_completion},
      {"fish", fish_completion}};
  if (arguments.operands.size() != 1) {
    throw UsageError("say what to print, as in: tandem manual bash");
  }
  const auto writer = writers.find(arguments.operands[0]);
  if (writer == writers.end()) {
    throw UsageError(unknown_choice("kind of manual", arguments.operands[0],
                                    names_of(writers, [](const auto& entry) { return entry.first; })));
  }
  auto commands = subcommands();
  std::erase_if(commands, [](const Subcommand& command) { return command.internal; });
  std::cout << writer->second(commands);
  flush_output();
  return ExitStatus::passed;
}

Subcommand describe_manual() {
  return {"manual",
          "man|markdown|bash|zsh|fish",
          "Print the manual, or a shell's completion script",
          {},
          run_manual};
}

const Registration manual_registration(describe_manual);

}  // namespace
}  // namespace tandem
