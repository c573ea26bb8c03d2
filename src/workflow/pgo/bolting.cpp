#include "workflow/pgo/bolting.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "pgo/fdata.hpp"
#include "pgo/fingerprint.hpp"
#include "process/files.hpp"
#include "schema/results_json.hpp"
#include "variant/store.hpp"
#include "variant/targets.hpp"
#include "workflow/pgo/linked_file.hpp"

namespace tandem {
namespace {

std::vector<fs::path> only_linked(std::set<fs::path> files) {
  std::erase_if(files,
                [](const fs::path& file) { return file.extension() == ".a" || !fs::is_regular_file(file); });
  return {files.begin(), files.end()};
}

/// The programs and shared libraries that these targets are or need.
std::vector<fs::path> linked_files(const Build& build, const std::vector<std::string>& names) {
  const auto described = Targets::read(build.build_dir, build.info.build_type);
  std::set<fs::path> files;
  for (const std::string& name : names) {
    if (const auto target = build.targets.find(name); target != build.targets.end() && described) {
      files.insert(target->second.file);
      const auto needed = described->files_needed_by(described->real_name(name),
                                                     {"EXECUTABLE", "SHARED_LIBRARY", "MODULE_LIBRARY"});
      files.insert(needed.begin(), needed.end());
    }
  }
  return only_linked(files);
}

class Bolting {
 public:
  Bolting(Workshop& workshop, const Plan& plan, const PgoSettings& settings, const Bolt& bolt,
          const Build& build)
      : workshop_(workshop),
        settings_(settings),
        bolt_(bolt),
        trainers_(workshop, plan, settings, build),
        work_(bolt_folder(build.build_dir)),
        profile_(settings.output_dir / (settings.name + "-bolt")),
        paths_(linked_files(build, settings.trainer_targets)) {
    for (const fs::path& path : paths_) {
      files_.emplace_back(build.build_dir, path);
    }
  }

  std::vector<BoltedFile> run() {
    try {
      if (read_bytes(work_ / "trained") != inputs()) {
        start_over();
        train();
        write_atomically(work_ / "trained", inputs());
      }
      const auto optimized = Fingerprint().text(inputs()).content(profile_).digest();
      if (read_bytes(work_ / "optimized") != optimized ||
          !std::ranges::all_of(files_, [&](const LinkedFile& file) {
            return !fs::exists(counts_of(file)) || file.holds(Form::bolted);
          })) {
        start_over();
        optimize();
        write_atomically(work_ / "optimized", optimized);
      }
    } catch (...) {
      start_over();
      throw;
    }
    return read_results(work_ / "summary.json").pgo.at(0).bolted;
  }

  const std::vector<fs::path>& paths() const { return paths_; }

 private:
  using Form = LinkedFile::Form;

  fs::path counts_of(const LinkedFile& file) const { return profile_ / (file.key() + ".fdata"); }

  std::string inputs() const {
    Fingerprint all;
    all.text(profile_.generic_string()).text(trainers_.inputs(paths_)).times(bolt_.program());
    for (const LinkedFile& file : files_) {
      all.content(file.copy(Form::linked)).text(fs::exists(counts_of(file)) ? "trained" : "");
    }
    return all.digest();
  }

  void start_over() const {
    fs::remove(work_ / "optimized");
    fs::remove(work_ / "files");
    for (const LinkedFile& file : files_) {
      file.put(Form::linked);
    }
  }

  template <class Work>
  static auto working_on(const LinkedFile& file, const Work& work) {
    const auto beside_builds = lock_this_machine(FileLock::Mode::shared);
    try {
      return work();
    } catch (const Error& fault) {
      throw Error(fmt::format("cannot BOLT {}: {}", file.name(), fault.what()));
    }
  }

  void train() const {
    const fs::path raw = work_ / "raw";
    const auto empty_raw = [&] {
      fs::remove_all(raw);
      for (const LinkedFile& file : files_) {
        fs::create_directories(raw / file.key());
      }
    };
    for (const LinkedFile& file : files_) {
      working_on(file, [&] {
        bolt_.instrument(file.copy(Form::linked), file.copy(Form::instrumented), file.path(),
                         raw / file.key() / "run");
      });
      file.put(Form::instrumented);
    }
    std::vector<Fdata> totals(files_.size());
    for (std::size_t trainer = 0; trainer < trainers_.jobs().size(); ++trainer) {
      const Job& job = trainers_.jobs()[trainer];
      workshop_.say(fmt::format("{}: training BOLT on {}", settings_.name, job.name));
      empty_raw();
      trainers_.run(trainer, empty_raw);
      if (std::ranges::all_of(files_under(raw), [](const fs::path& file) { return fs::is_empty(file); })) {
        throw Error(fmt::format("the trainer {} ({}) left no BOLT profile\n  {}", job.name,
                                job.sides[0].command.argv[0], when_profiles_are_written));
      }
      for (std::size_t index = 0; index < files_.size(); ++index) {
        for (const fs::path& written : files_under(raw / files_[index].key())) {
          totals[index].add(written, settings_.declared.trainers[trainer].weight);
        }
      }
    }
    const fs::path partial = profile_.generic_string() + ".partial";
    fs::remove_all(partial);
    fs::create_directories(partial);
    for (std::size_t index = 0; index < files_.size(); ++index) {
      if (!totals[index].empty()) {
        totals[index].save(partial / counts_of(files_[index]).filename());
      }
    }
    replace_profile(partial, profile_);
    fs::remove_all(raw);
  }

  void optimize() const {
    PgoSummary summary;
    std::string pairs;
    for (const LinkedFile& file : files_) {
      BoltedFile& done = summary.bolted.emplace_back();
      if (fs::exists(counts_of(file))) {
        done = working_on(file, [&] {
          return bolt_.optimize(file.copy(Form::linked), file.copy(Form::bolted), counts_of(file));
        });
        file.put(Form::bolted);
        pairs +=
            fmt::format("{}\n{}\n", file.path().generic_string(), file.copy(Form::bolted).generic_string());
      }
      done.file = file.name();
    }
    if (pairs.empty()) {
      throw Error(
          fmt::format("the BOLT profile {} is empty; delete it to train again", profile_.generic_string()));
    }
    check_that_they_run();
    write_atomically(work_ / "summary.json",
                     [&](std::ostream& out) { write_results_json(out, {.pgo = {summary}}); });
    write_atomically(work_ / "files", pairs);  // for modules/scripts/CheckBolted.cmake
  }

  void check_that_they_run() const {
    workshop_.say(fmt::format("{}: checking that the trainers still run after BOLT", settings_.name));
    for (std::size_t trainer = 0; trainer < trainers_.jobs().size(); ++trainer) {
      try {
        trainers_.run(trainer, [] {});
      } catch (const Error& fault) {
        throw Error(fmt::format(
            "BOLT broke the program; take BOLT out of tandem_add_pgo, or try a newer llvm-bolt\n{}",
            fault.what()));
      }
    }
  }

  Workshop& workshop_;
  const PgoSettings& settings_;
  const Bolt& bolt_;
  Trainers trainers_;
  fs::path work_;
  fs::path profile_;
  std::vector<fs::path> paths_;
  std::vector<LinkedFile> files_;
};

}  // namespace

void require_local_trainers(const Plan& plan, const PgoSettings& settings) {
  const auto is_remote = [](const Benchmark* trainer) { return !trainer->job.device.empty(); };
  if (plan.project.cross_compiling || !settings.declared.device.empty() ||
      std::ranges::any_of(settings.trainers, is_remote)) {
    throw UsageError(
        fmt::format("{}: BOLT trains only on this machine, and not on a device or for another one; take out "
                    "BOLT or DEVICE",
                    settings.name));
  }
}

std::vector<BoltedFile> apply_bolt(Workshop& workshop, const Plan& plan, const PgoSettings& settings,
                                   const Bolt& bolt, const Build& build) {
  Bolting bolting(workshop, plan, settings, bolt, build);
  std::vector<BoltedFile> files = bolting.run();
  const auto described = Targets::read(build.build_dir, build.info.build_type);
  for (const fs::path& path : described ? only_linked(described->all_files()) : std::vector<fs::path>()) {
    if (std::ranges::count(bolting.paths(), path) == 0) {
      files.push_back({path.lexically_relative(build.build_dir).generic_string()});
    }
  }
  return files;
}

}  // namespace tandem
