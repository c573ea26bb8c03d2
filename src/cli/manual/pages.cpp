#include <fmt/core.h>

#include <algorithm>

#include "cli/manual/manual.hpp"
#include "model/version.hpp"

namespace tandem {
namespace {

constexpr std::string_view manual_opening = R"roff(.nh
.ad l
.SH NAME
tandem \- find out whether a change made a program slower
.SH SYNOPSIS
.B tandem
.I COMMAND
.RI [ OPTIONS ]
.br
.B tandem \-\-help
|
.B \-\-version
.SH DESCRIPTION
Tandem measures an old and a new program in pairs until the answer is certain,
and fails only for a real regression.
In a CMake project, declare a benchmark with
.B tandem_add_benchmark
and run
.BR "ctest \-L bench" ;
Tandem then builds the old version itself.
The commands below also work without CMake.
.SH COMMANDS
)roff";

constexpr std::string_view manual_closing = R"roff(.SH EXIT STATUS
.TP
.B 0
Passed.
.TP
.B 1
Something regressed.
.TP
.B 2
Wrong usage or configuration.
.TP
.B 3
A benchmark or a build failed, or nothing was measured. This wins over 1.
.TP
.B 77
Skipped.
.SH EXAMPLES
Compare two programs, and make a page of the results:
.PP
.EX
tandem compare \-\-json results.json \(aqold/app input\(aq \(aqnew/app input\(aq
tandem report results.json \-\-output report.html
.EE
.SH SEE ALSO
.BR cmake (1),
.BR ctest (1)
.PP
.I share/doc/tandem/reference.md
in the installation lists the CMake functions and the environment variables.
)roff";

std::string with_replacements(std::string_view text, const std::map<char, std::string_view>& replacements) {
  std::string result;
  for (const char letter : text) {
    const auto found = replacements.find(letter);
    result += found == replacements.end() ? std::string_view(&letter, 1) : found->second;
  }
  return result;
}

/// Starts with a zero-width character, so that it is never taken for a request.
std::string roff_text(std::string_view text) {
  return "\\&" + with_replacements(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'~', "\\(ti"}});
}

std::string synopsis_of(const Subcommand& command) {
  return fmt::format("tandem {}{}{}{}", command.name, command.options.empty() ? "" : " [OPTIONS]",
                     command.operands.empty() ? "" : " ", command.operands);
}

std::string spellings_of(const Option& option) {
  return option.alias.empty() ? option.name : option.alias + ", " + option.name;
}

/// Many commands take job options, which are described once. This removes them and returns their names.
std::string take_job_options(Subcommand& command, std::string_view separator) {
  const auto is_shared = [](const Option& option) {
    return option.of_job != nullptr && option.help.starts_with(option.of_job->help);
  };
  std::string names;
  for (const auto& option : command.options) {
    if (is_shared(option)) {
      names.append(names.empty() ? "" : separator).append(option.name);
    }
  }
  std::erase_if(command.options, is_shared);
  return names;
}

std::string prose(std::string_view text) {
  return with_replacements(text, {{'|', "\\|"}, {'<', "\\<"}, {'*', "\\*"}});
}

std::string usage_cell(const std::string& name, const std::string& value) {
  return name.empty() ? ""
                      : fmt::format("`{}{}{}`", name, value.empty() ? "" : " ",
                                    with_replacements(value, {{'|', "\\|"}}));
}

std::string job_options_section() {
  std::string text = R"md(
## Options of a comparison

Most of these are both a keyword of `tandem_add_benchmark` and a flag of `tandem compare`. Where a keyword takes
several values (`...`), repeat the flag for each.

| Keyword | Flag | Meaning |
|---|---|---|
)md";
  for (const JobOption& option : job_options()) {
    const bool many = option.takes == Takes::many;
    text +=
        fmt::format("| {} | {} | {} |\n", usage_cell(option.keyword, option.value_name + (many ? "..." : "")),
                    usage_cell(option.flag, option.value_name), prose(option.help));
  }
  return text;
}

constexpr std::string_view command_line_opening = R"md(
## Command line

`tandem COMMAND --help` and `man tandem` say the same. `--` ends the options.
)md";

}  // namespace

std::string manual_page(const std::vector<Subcommand>& commands) {
  std::string page =
      fmt::format(".TH TANDEM 1 \"\" \"Tandem {}\" \"User Commands\"\n{}", driver_version, manual_opening);
  for (auto command : commands) {
    page += fmt::format(".SS {}\n{}.\n", roff_text(synopsis_of(command)), roff_text(command.summary));
    const auto borrowed = command.name == "compare" ? "" : take_job_options(command, ", ");
    for (const auto& option : command.options) {
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff_text(spellings_of(option)),
                          roff_text(option.value), roff_text(option.help));
    }
    if (!borrowed.empty()) {
      page += fmt::format(".PP\nAs for \\fBcompare\\fR: {}.\n", roff_text(borrowed));
    }
  }
  return page.append(manual_closing);
}

std::string markdown_reference(const std::vector<Subcommand>& commands) {
  std::string text = job_options_section() + std::string(command_line_opening);
  for (auto command : commands) {
    text += fmt::format("\n### tandem {}\n\n`{}`\n\n{}.\n", command.name, synopsis_of(command),
                        prose(command.summary));
    const auto borrowed = take_job_options(command, "`, `");
    text += command.options.empty() ? "" : "\n| Option | Meaning |\n|---|---|\n";
    for (const auto& option : command.options) {
      text +=
          fmt::format("| {} | {} |\n", usage_cell(spellings_of(option), option.value), prose(option.help));
    }
    if (!borrowed.empty()) {
      text += fmt::format("\nIt takes these [options of a comparison](#options-of-a-comparison): `{}`.\n",
                          borrowed);
    }
  }
  return text;
}

}  // namespace tandem
