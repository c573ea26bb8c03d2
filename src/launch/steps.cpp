#include "launch/steps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/run.hpp"
#include "process/signals.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {

StepRunner::Step StepRunner::run(const std::vector<std::string>& words, const char* keyword,
                                 std::optional<Seconds> limit) const {
  if (words.empty()) {
    return {};
  }
  Command command = side_.command;
  command.argv = words;
  const Seconds timeout = limit.value_or(std::max(longest_step, job_.policy.timeout.value_or(Seconds(0))));
  const Output output = executor_.run({.command = command, .timeout = timeout});
  Step step{.time = output.usage.wall};
  if (!output.succeeded()) {
    step.failure = {.message = fmt::format("failed in {} (--{}), which {}; correct that step", keyword,
                                           lower_case(keyword), describe_ending(output)),
                    .command = to_shell(command),
                    .output = output.tail,
                    .in_step = true};
  }
  return step;
}

std::optional<Failure> StepRunner::before_launch() {
  if (!setup_) {
    setup_ = run(side_.steps.setup, "SETUP");
  }
  if (auto failure = setup_->failure ? setup_->failure : run(side_.steps.prepare, "PREPARE").failure) {
    return failure;
  }
  // A device has been given its copy already.
  if (std::error_code error;
      !side_.input.empty() && job_.device.empty() && !fs::is_regular_file(side_.input, error)) {
    return Failure{.message = fmt::format("cannot read {}, which is {}; correct INPUT (--input)",
                                          side_.input.generic_string(),
                                          fs::exists(side_.input, error) ? "not a plain file" : "missing"),
                   .in_step = true};
  }
  return std::nullopt;
}

std::optional<Failure> StepRunner::after_launch() const {
  return run(side_.steps.cleanup, "CLEANUP").failure;
}

void StepRunner::after_interrupt() const {
  constexpr Seconds patience(5);
  const Uninterruptible finishing;
  if (job_.device.empty()) {
    run(side_.steps.cleanup, "CLEANUP", patience);
  }
}

}  // namespace tandem
