#include <fmt/core.h>
#include <iostream>

#include "cli/output.hpp"

namespace tandem {
namespace {

std::string keyword_list(const char* variable, Takes takes) {
  std::string code = fmt::format("  set({}", variable);
  for (const JobOption& option : job_options()) {
    code += option.takes == takes && !option.keyword.empty() ? "\n      " + option.keyword : "";
  }
  return code + ")\n";
}

ExitStatus keywords_command(const Arguments& /*arguments*/) {
  std::cout
      << "# Generated from src/project/job_options.cpp by the build target `regenerate`.\n\n"
         "# Sets job_options, job_one and job_many to the keywords with no value, with one and with many.\n"
         "macro(_tandem_job_keywords)\n"
      << keyword_list("job_options", Takes::nothing) << keyword_list("job_one", Takes::one)
      << keyword_list("job_many", Takes::many)
      << "endmacro()\n\n# Refuses the values that can be seen to be wrong at configure time.\n"
         "function(_tandem_check_job_keywords)\n";
  for (const JobOption& option : job_options()) {
    if (!option.keyword.empty() && !option.pattern.empty()) {
      std::cout << fmt::format("  _tandem_check_values({} [=[{}]=]\n{:23}\"{}\")\n", option.keyword,
                               option.pattern, "", option.expected);
    }
  }
  std::cout << "endfunction()\n";
  flush_output();
  return ExitStatus::passed;
}

const Registration keywords_registration([] {
  return Subcommand{.name = "cmake-keywords",
                    .summary = "Print modules/internal/JobKeywords.cmake",
                    .run = keywords_command,
                    .internal = true};
});

}  // namespace
}  // namespace tandem
