#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "executor/starter.hpp"
#include "model/error.hpp"
#include "text/numbers.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::string_view run_script =
#include "executor/assets/run.sh.inc"
    ;

/// The intervals between readings of the device's clock, which are decimal numbers of seconds.
std::vector<Seconds> intervals_between(std::string_view readings) {
  std::vector<Seconds> intervals;
  std::optional<double> previous;
  for (const auto text : split_blanks(readings)) {
    const auto reading = parse_number(text);
    if (previous && reading) {
      intervals.emplace_back(*reading - *previous);
    }
    previous = reading;
  }
  if (intervals.empty()) {
    throw DeviceError(
        fmt::format("the device's clock read '{}'; check its date program, or set TANDEM_DEVICE_CC "
                    "to a C compiler for it",
                    excerpt(readings)));
  }
  return intervals;
}

bool is_shell_name(std::string_view name) {
  return !name.empty() && !is_digit(name.front()) &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

class ShellStarter : public Starter {
 public:
  explicit ShellStarter(DeviceSession& session) : url_(session.url().text) {
    const std::string readings =
        session.require(std::string(run_script) + "choose_clock", "read the clock").value("readings");
    reading_cost_ = std::max(Seconds(0), std::ranges::min(intervals_between(readings)));
    const std::string_view first = split_blanks(readings).front();
    const std::size_t point = std::min(first.find_first_of(".,"), first.size() - 1);
    tick_ = Seconds(std::pow(0.1, first.size() - 1 - point));
    can_pin_ = session.ask("command -v taskset").status == 0;
  }

  std::string script(const RunRequest& request) const override {
    const Launch& launch = request.launch;
    std::string line;
    for (const auto& file : request.remove_first) {
      line += fmt::format("rm -f -- {} && ", quote_word(file.generic_string()));
    }
    Command rest{.argv = launch.command.argv};
    std::string setup = "cd -- " + quote_word((fs::path(".") / launch.command.directory).generic_string());
    setup += launch.input.empty() ? "" : " && exec <" + quote_word(launch.input.generic_string());
    for (const auto& [name, value] : launch.command.environment) {
      if (is_shell_name(name)) {
        setup += value ? " && export " + quote_word(name + "=" + *value) : " && unset " + name;
      } else {
        rest.environment.emplace(name, value);
      }
    }
    line += fmt::format("run_program {:.0f} {} {} {} {} {}{}",
                        std::ceil(std::min(launch.timeout.value_or(Seconds(0)).count(), 1e9)), max_log_bytes,
                        launch.log.empty() && launch.error_log.empty() ? device_tail_bytes : 0,
                        launch.error_log.empty() ? "out" : "err", quote_word(setup), pinning(launch),
                        to_shell(rest));
    for (std::size_t index = 0; const auto& file : request.send_after) {
      line += fmt::format(" && send_file {} {}", index++, quote_word(file.generic_string()));
    }
    return line + " && section status 0";
  }

  Usage usage(const Reply& reply) const override {
    if (reply.find("clock") == nullptr) {
      return {};
    }
    const Seconds interval = intervals_between(reply.value("clock")).front();
    if (interval < Seconds(0)) {
      throw DeviceError(
          fmt::format("the clock of {} was set back during a run; let it settle, then run again", url_));
    }
    // Reading the clock may itself start a program, which is no part of the benchmark's time.
    return {.wall = std::max(interval - reading_cost_, interval / 2)};
  }

  std::optional<Seconds> coarse_tick() const override {
    return tick_ > Seconds(1e-4) ? std::optional(tick_) : std::nullopt;
  }

  std::vector<std::string> notes() const override {
    return {
        fmt::format("the shell of {} took the times, which is less exact for short runs and gives no CPU or "
                    "memory figures; set TANDEM_DEVICE_CC to a C compiler for the device",
                    url_)};
  }

 private:
  std::string pinning(const Launch& launch) const {
    if (!launch.core) {
      return "";
    }
    if (!can_pin_) {
      throw UsageError(fmt::format("{} has no taskset to choose a core with; leave out --core", url_));
    }
    // Android's taskset takes only a mask.
    const auto zeros = static_cast<std::size_t>(*launch.core / 4);
    return fmt::format("taskset {}{} ", 1 << (*launch.core % 4), std::string(zeros, '0'));
  }

  std::string url_;
  Seconds reading_cost_{};
  Seconds tick_{};
  bool can_pin_ = false;
};

}  // namespace

std::unique_ptr<Starter> make_shell_starter(DeviceSession& session) {
  return std::make_unique<ShellStarter>(session);
}

}  // namespace tandem
