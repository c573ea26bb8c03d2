#include "workflow/pgo/training.hpp"

#include <fmt/core.h>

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

void direct_profiles(Runner& runner, const Toolchain& toolchain, const fs::path& folder) {
  for (const auto& [name, value] : toolchain.training_environment(folder)) {
    runner.side().command.environment[name] = value;
  }
}

/// Runs the job's cases once, and leaves the raw profiles in `destination`, on this machine.
void run_trainer(Workshop& workshop, const Job& job, const Toolchain& toolchain,
                 const fs::path& destination) {
  const auto executor = workshop.executor_for(job);
  Runner runner(job, job.sides[0], *executor);
  // Listing the cases also writes a profile, which would hide a run that writes none.
  direct_profiles(runner, toolchain, executor->scratch() / "listing");
  const auto listed = runner.list();
  if (const auto* failure = std::get_if<Failure>(&listed)) {
    fail_training(job, *failure);
  }
  const auto& selectors = std::get<std::vector<std::string>>(listed);

  const auto folder = executor->scratch() / "profile";
  direct_profiles(runner, toolchain, folder);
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
  executor->fetch_folder(folder, destination);
}

/// A folder cannot be renamed over another, so the old one steps aside first.
void replace_profile(const fs::path& fresh, const fs::path& profile) {
  const fs::path previous = profile.string() + ".previous";
  if (fs::is_directory(profile)) {
    fs::remove_all(previous);
    fs::rename(profile, previous);
  }
  fs::rename(fresh, profile);
  fs::remove_all(previous);
}

}  // namespace

Training::Training(Workshop& workshop, const Plan& plan, const PgoSettings& settings,
                   const Toolchain& toolchain, const Build& instrumented)
    : workshop_(workshop),
      settings_(settings),
      toolchain_(toolchain),
      instrumented_(instrumented),
      merge_stamp_(plan.project.tandem_dir() / "pgo" /
                   (Fingerprint().text(profile().string()).digest() + ".stamp")) {
  for (const Benchmark* trainer : settings.trainers) {
    if (trainer->skip) {
      throw UsageError(
          fmt::format("the trainer {} is skipped ({}); take it out of TRAIN", trainer->id(), *trainer->skip));
    }
    Job& job = jobs_.emplace_back(workshop.job_on(plan, *trainer, {&instrumented, 1}, ""));
    job.policy.core.reset();
    if (!settings.declared.device.empty()) {
      assign_device(job, plan, settings.declared.device);
    }
  }
}

fs::path Training::profile() const { return settings_.output_dir / toolchain_.profile_name(settings_.name); }

bool Training::profile_is_fresh() const {
  return read_bytes(settings_.home / "profile.stamp") == Fingerprint().content(profile()).digest();
}

fs::path Training::stamp(PgoPhase phase) const {
  if (phase == PgoPhase::merge) {
    return merge_stamp_;
  }
  return settings_.home / "raw" / (phase == PgoPhase::train ? "train.stamp" : "collect.stamp");
}

fs::path Training::work(const char* kind, std::size_t trainer) const {
  return settings_.home / "raw" / fmt::format("{}-{}", kind, trainer + 1);
}

std::string Training::inputs() const {
  Fingerprint all;
  all.text(profile().string());
  for (const auto& [name, target] : instrumented_.targets) {
    all.times(target.file);
    for (const auto& library : target.libraries) {
      all.times(library);
    }
  }
  for (std::size_t i = 0; i < jobs_.size(); ++i) {
    const Job& job = jobs_[i];
    const Command command = job.sides[0].full_command();
    all.text(to_shell(command)).text(job.device).text(job.harness.name).text(job.harness.filter);
    all.text(std::to_string(settings_.declared.trainers[i].weight));
    for (const auto& data : job.data) {
      all.content(data);
    }
    for (const auto& word : command.argv) {
      const auto file = command.directory / word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
      if (std::error_code not_a_path; fs::is_regular_file(file, not_a_path)) {
        all.content(file);
      }
    }
  }
  return all.digest();
}

void Training::run_until(PgoPhase last) {
  auto current = inputs();
  const auto done = [&](PgoPhase phase) { return read_bytes(stamp(phase)) == current; };
  if (last < PgoPhase::train || (done(PgoPhase::merge) && fs::exists(profile()))) {
    return;
  }
  try {
    if (!done(PgoPhase::train)) {
      fs::remove_all(settings_.home / "raw");
      for (std::size_t i = 0; i < jobs_.size(); ++i) {
        train(i);
      }
      current = inputs();  // A file among the arguments may be one that a trainer writes.
      write_atomically(stamp(PgoPhase::train), current);
    }
    if (last >= PgoPhase::collect && !done(PgoPhase::collect)) {
      for (std::size_t i = 0; i < jobs_.size(); ++i) {
        collect(i);
      }
      write_atomically(stamp(PgoPhase::collect), current);
    }
    if (last >= PgoPhase::merge) {
      merge();
      write_atomically(stamp(PgoPhase::merge), current);
      fs::remove_all(settings_.home / "raw");
      fs::remove_all(settings_.home / "stray");
    }
  } catch (const Error&) {
    // The cause may be gone next time. The raw files stay until then, because the message names them.
    fs::remove(stamp(PgoPhase::train));
    throw;
  }
}

void Training::train(std::size_t trainer) const {
  const Job& job = jobs_[trainer];
  workshop_.say(fmt::format("{}: training on {}{}", settings_.name, job.name,
                            job.device.empty() ? "" : " at " + job.device));
  const auto quiet = workshop_.lock_machine(job, FileLock::Mode::exclusive);
  run_trainer(workshop_, job, toolchain_, work("written", trainer));
}

void Training::collect(std::size_t trainer) const {
  const Job& job = jobs_[trainer];
  fs::remove_all(work("profile", trainer));
  try {
    toolchain_.collect(work("written", trainer), instrumented_.build_dir, work("profile", trainer));
    toolchain_.check(work("profile", trainer));
  } catch (const Error& fault) {
    throw Error(
        fmt::format("the trainer {} ({}) left no usable profile: {}\n  A program writes its profile only "
                    "when it returns from "
                    "main or calls exit, not after _exit, quick_exit, exec or a signal. Also check that the "
                    "disk has room, "
                    "and that a COMMAND runs the targets in its DEPENDS and keeps their environment.",
                    job.name, job.sides[0].command.argv[0], fault.what()));
  }
}

void Training::merge() const {
  std::vector<WeightedProfile> parts;
  parts.reserve(jobs_.size());
  for (std::size_t i = 0; i < jobs_.size(); ++i) {
    parts.push_back({work("profile", i), settings_.declared.trainers[i].weight});
  }
  const fs::path partial = profile().string() + ".partial";
  fs::remove_all(partial);
  require_writable(partial);
  try {
    toolchain_.merge(parts, partial);
    toolchain_.check(partial);
  } catch (...) {
    fs::remove_all(partial);
    throw;
  }
  replace_profile(partial, profile());
  write_atomically(settings_.home / "profile.stamp", Fingerprint().content(profile()).digest());
  workshop_.say(fmt::format("{}: merged the profile into {}", settings_.name, profile().string()));
}

}  // namespace tandem
