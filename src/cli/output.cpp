#include "cli/output.hpp"

#include <iostream>

#include "process/files.hpp"
#include "process/system.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "report/terminal.hpp"
#include "report/wording.hpp"
#include "schema/results_json.hpp"
#include "text/escape.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

bool is_capable_terminal(int descriptor) {
  return terminal_width(descriptor) && environment_variable("TERM") != "dumb";
}

/// One line on stderr that rewrites itself, and is gone when the work is done.
class StatusLine {
 public:
  explicit StatusLine(std::string name) : name_(std::move(name)) {}
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() {
    if (shown_at_) {
      std::fputs("\r\033[K", stderr);
    }
  }

  void show(const Progress& progress) {
    // Each redraw wakes the terminal, which disturbs the benchmark.
    if (shown_at_ && progress.elapsed - *shown_at_ < Seconds(0.2)) {
      return;
    }
    shown_at_ = progress.elapsed;
    const std::string line = join_parts({describe_progress(progress), name_}, "  ");
    const auto width = static_cast<std::size_t>(terminal_width(standard_error).value_or(80));
    std::cerr << '\r' + line.substr(0, width - 1) + "\033[K";
  }

 private:
  std::string name_;
  std::optional<Seconds> shown_at_;
};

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
          .quiet = arguments.has("--quiet")};
}

std::unique_ptr<Workshop> open_workshop(const Arguments& arguments) {
  if (arguments.has("--quiet")) {
    return make_workshop(std::cout);
  }
  if (!is_capable_terminal(standard_error)) {
    return make_workshop(std::cout, {}, [](const std::string& line) { std::cerr << line << '\n'; });
  }
  return make_workshop(std::cout, [](const Job& job) {
    return
        [line = std::make_shared<StatusLine>(job.name)](const Progress& progress) { line->show(progress); };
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
