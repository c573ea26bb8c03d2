#include "workflow/pgo/trainers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "launch/runner.hpp"
#include "pgo/fingerprint.hpp"
#include "project/devices.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Counting, atomically, slows a program several times over.
constexpr double instrumented_slowdown = 10;

[[noreturn]] void fail_training(const Job& job, const Failure& failure) {
  const auto printed = trimmed(failure.output);
  throw Error(
      fmt::format("the trainer {} ({}) {}; make it run to a normal exit, or take it out of TRAIN\n  {}{}{}",
                  job.name, job.sides[0].command.argv[0], failure.message, failure.command,
                  printed.empty() ? "" : "\n", valid_utf8(printed)));
}

void run_cases(const Job& job, Runner& runner, const std::function<void()>& after_listing) {
  const auto listed = runner.list();
  if (const auto* failure = std::get_if<Failure>(&listed)) {
    fail_training(job, *failure);
  }
  const auto& selectors = std::get<std::vector<std::string>>(listed);
  after_listing();
  Launch launch = runner.prepare({job.harness.filter.empty() ? std::vector<std::string>() : selectors});
  launch.timeout =
      job.policy.timeout.value_or(runner.traits().timeout) * instrumented_slowdown * selectors.size();
  const Trial trial = runner.run(launch);
  if (trial.failure) {
    fail_training(job, *trial.failure);
  }
  for (const auto& seen : trial.observation) {
    if (seen.status == CaseStatus::failed) {
      fail_training(job, {fmt::format("failed in {}: {}", seen.name, seen.message), to_shell(trial.command)});
    }
  }
}

}  // namespace

Trainers::Trainers(Workshop& workshop, const Plan& plan, const PgoSettings& settings, const Build& build)
    : workshop_(workshop), settings_(settings) {
  for (const Benchmark* trainer : settings.trainers) {
    if (trainer->skip) {
      throw UsageError(
          fmt::format("the trainer {} is skipped ({}); take it out of TRAIN", trainer->id(), *trainer->skip));
    }
    Job& job = jobs_.emplace_back(workshop.job_on(plan, *trainer, {&build, 1}, ""));
    job.policy.core.reset();
    if (!settings.declared.device.empty()) {
      assign_device(job, plan, settings.declared.device);
    }
  }
}

std::string Trainers::inputs(const std::vector<fs::path>& ignored) const {
  Fingerprint all;
  const auto add = [&](const fs::path& file) {
    std::error_code missing;
    if (std::ranges::none_of(ignored,
                             [&](const fs::path& other) { return fs::equivalent(file, other, missing); })) {
      all.content(file);
    }
  };
  for (std::size_t i = 0; i < jobs_.size(); ++i) {
    const Job& job = jobs_[i];
    const Command command = job.sides[0].full_command();
    all.text(to_shell(command)).text(job.device).text(job.harness.name).text(job.harness.filter);
    all.text(std::to_string(settings_.declared.trainers[i].weight));
    add(job.sides[0].input);
    for (const auto& data : job.data) {
      add(data);
    }
    for (const auto& word : command.argv) {
      const auto file = command.directory / word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
      if (std::error_code not_a_path; fs::is_regular_file(file, not_a_path)) {
        add(file);
      }
    }
  }
  return all.digest();
}

void Trainers::run(std::size_t trainer, const Redirection& redirect, const fs::path& destination) const {
  const Job& job = jobs_[trainer];
  const auto quiet = workshop_.lock_machine(job, FileLock::Mode::exclusive);
  const auto executor = workshop_.executor_for(job);
  Runner runner(job, job.sides[0], *executor);
  const auto write_to = [&](const fs::path& folder) {
    for (const auto& [name, value] : redirect(folder)) {
      runner.side().command.environment[name] = value;
    }
  };
  // What the listing writes would hide a run that writes nothing.
  write_to(executor->scratch() / "listing");
  run_cases(job, runner, [&] { write_to(executor->scratch() / "profile"); });
  executor->fetch_folder(executor->scratch() / "profile", destination);
}

void Trainers::run(std::size_t trainer, const std::function<void()>& after_listing) const {
  const Job& job = jobs_[trainer];
  const auto quiet = workshop_.lock_machine(job, FileLock::Mode::exclusive);
  const auto executor = workshop_.executor_for(job);
  Runner runner(job, job.sides[0], *executor);
  run_cases(job, runner, after_listing);
}

void replace_profile(const fs::path& fresh, const fs::path& profile) {
  // A folder cannot be renamed over another, so the old one steps aside first.
  const fs::path previous = profile.generic_string() + ".previous";
  if (fs::is_directory(profile)) {
    fs::remove_all(previous);
    fs::rename(profile, previous);
  }
  fs::rename(fresh, profile);
  fs::remove_all(previous);
}

}  // namespace tandem
