#include "cli/output.hpp"

#include <iostream>

#include "process/files.hpp"
#include "process/system.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"
#include "schema/results_json.hpp"
#include "text/escape.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

bool is_capable_terminal(int descriptor) {
  return terminal_width(descriptor) && environment_variable("TERM") != "dumb";
}

}  // namespace

Options output_options() {
  return {{"--json", "FILE", "Write the results, with their raw rounds, as JSON"},
          {"--junit", "FILE", "Write the results as JUnit XML"},
          {"--html", "FILE", "Write the results as a web page"},
          {"--quiet", "", "Print only what fails", "-q"},
          {"--verbose", "", "Also print every case and metric, and why each schedule was chosen", "-v"}};
}

void check_outputs(const Arguments& arguments) {
  for (const char* option : {"--json", "--junit", "--html"}) {
    if (const auto path = arguments.value(option)) {
      require_writable(*path);
    }
  }
}

TerminalStyle terminal_style(const Arguments& arguments) {
  return {.colour = is_capable_terminal(standard_output) && !environment_variable("NO_COLOR"),
          .verbose = arguments.has("--verbose"),
          .quiet = arguments.has("--quiet"),
          .width = terminal_width(standard_output)};
}

std::unique_ptr<Workshop> open_workshop(const Arguments& arguments) {
  if (arguments.has("--quiet")) {
    return make_workshop(std::cout);
  }
  if (!is_capable_terminal(standard_error)) {
    return make_workshop(std::cout, {}, [](const std::string& line) { std::cerr << line << '\n'; });
  }
  return make_workshop(std::cout, [](const Job& job) {
    return [lines = std::make_shared<StatusLines>(std::cerr, job.name)](const Progress& progress) {
      lines->show(progress, static_cast<std::size_t>(terminal_width(standard_error).value_or(80)));
    };
  });
}

ExitStatus publish(const Results& results, const Arguments& arguments,
                   const std::optional<TerminalStyle>& style) {
  write_terminal(std::cout, results, style.value_or(terminal_style(arguments)));
  std::cout.flush();
  if (const auto path = arguments.value("--json")) {
    write_atomically(*path, [&](std::ostream& out) { write_results_json(out, results); });
  }
  if (const auto path = arguments.value("--junit")) {
    write_atomically(*path, [&](std::ostream& out) { write_junit(out, results); });
  }
  if (const auto path = arguments.value("--html")) {
    write_atomically(*path, [&](std::ostream& out) { write_html(out, results); });
  }
  return exit_status(results);
}

void flush_output() {
  if (!std::cout.flush()) {
    throw Error("cannot write to standard output; check the disk or the pipe");
  }
}

}  // namespace tandem
