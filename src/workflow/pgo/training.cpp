#include "workflow/pgo/training.hpp"

#include <fmt/core.h>

#include "pgo/fingerprint.hpp"

namespace tandem {

Training::Training(Workshop& workshop, const Plan& plan, const PgoSettings& settings,
                   const Toolchain& toolchain, const Build& instrumented)
    : workshop_(workshop),
      settings_(settings),
      toolchain_(toolchain),
      instrumented_(instrumented),
      merge_stamp_(plan.project.tandem_dir() / "pgo" /
                   (Fingerprint().text(profile().generic_string()).digest() + ".stamp")),
      trainers_(workshop, plan, settings, instrumented) {}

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
  all.text(profile().generic_string());
  for (const auto& [name, target] : instrumented_.targets) {
    all.times(target.file);
    for (const auto& library : target.libraries) {
      all.times(library);
    }
  }
  return all.text(trainers_.inputs()).digest();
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
      for (std::size_t i = 0; i < trainers_.jobs().size(); ++i) {
        train(i);
      }
      current = inputs();  // A file among the arguments may be one that a trainer writes.
      write_atomically(stamp(PgoPhase::train), current);
    }
    if (last >= PgoPhase::collect && !done(PgoPhase::collect)) {
      for (std::size_t i = 0; i < trainers_.jobs().size(); ++i) {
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
  const Job& job = trainers_.jobs()[trainer];
  workshop_.say(fmt::format("{}: training on {}{}", settings_.name, job.name,
                            job.device.empty() ? "" : " at " + job.device));
  trainers_.run(
      trainer, [&](const fs::path& folder) { return toolchain_.training_environment(folder); },
      work("written", trainer));
}

void Training::collect(std::size_t trainer) const {
  const Job& job = trainers_.jobs()[trainer];
  fs::remove_all(work("profile", trainer));
  try {
    toolchain_.collect(work("written", trainer), instrumented_.build_dir, work("profile", trainer));
    toolchain_.check(work("profile", trainer));
  } catch (const Error& fault) {
    throw Error(fmt::format("the trainer {} ({}) left no usable profile: {}\n  {}", job.name,
                            job.sides[0].command.argv[0], fault.what(), when_profiles_are_written));
  }
}

void Training::merge() const {
  std::vector<WeightedProfile> parts;
  parts.reserve(trainers_.jobs().size());
  for (std::size_t i = 0; i < trainers_.jobs().size(); ++i) {
    parts.push_back({work("profile", i), settings_.declared.trainers[i].weight});
  }
  const fs::path partial = profile().generic_string() + ".partial";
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
  workshop_.say(fmt::format("{}: merged the profile into {}", settings_.name, profile().generic_string()));
}

}  // namespace tandem
