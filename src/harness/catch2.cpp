#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "harness/catch2_output.hpp"
#include "harness/frameworks.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The places of the words that say which test cases to run. A word after an unknown option is taken for that
/// option's value.
std::vector<std::size_t> test_spec_places(const Command& command) {
  static constexpr std::array<std::string_view, 18> without_value{"-s",
                                                                  "--success",
                                                                  "-b",
                                                                  "--break",
                                                                  "-e",
                                                                  "--nothrow",
                                                                  "-i",
                                                                  "--invisibles",
                                                                  "-a",
                                                                  "--abort",
                                                                  "-#",
                                                                  "--filenames-as-tags",
                                                                  "--skip-benchmarks",
                                                                  "--benchmark-no-analysis",
                                                                  "--allow-running-no-tests",
                                                                  "--libidentify",
                                                                  "--list-tests",
                                                                  "--list-tags"};
  std::vector<std::size_t> places;
  for (std::size_t i = 1; i < command.argv.size(); ++i) {
    const std::string& word = command.argv[i];
    if (!word.starts_with('-')) {
      places.push_back(i);
    } else if (!contains(word, "=") &&
               std::find(without_value.begin(), without_value.end(), word) == without_value.end()) {
      ++i;
    }
  }
  return places;
}

/// Every character that a test spec could read as syntax gets a backslash.
std::string exact_test_spec(const std::vector<std::string>& names) {
  std::string spec;
  for (const auto& name : names) {
    spec += spec.empty() ? "" : ",";
    for (std::size_t i = 0; i < name.size(); ++i) {
      if (contains("\\,[]\"~", name.substr(i, 1)) || (i == 0 && name[i] == '-')) {
        spec += '\\';
      }
      spec += name[i];
    }
  }
  return spec;
}

/// Both sides must generate the same inputs. A number that the user chose stays.
void fix_seed(Command& run) {
  const auto names_a_source = [](const std::string& word) {
    return word == "time" || word == "random-device" || word == "--rng-seed=time" ||
           word == "--rng-seed=random-device";
  };
  const auto flag =
      std::ranges::find_if(run.argv, [](const std::string& word) { return word.starts_with("--rng-seed"); });
  if (flag == run.argv.end() ||
      names_a_source(*flag == "--rng-seed" && flag + 1 != run.argv.end() ? flag[1] : *flag)) {
    remove_options(run, {"--rng-seed"});
    run.argv.insert(run.argv.end(), {"--rng-seed", "1"});
  }
}

/// It does not list, because a listing names test cases and not the benchmarks in them: the first run does.
class Catch2 : public Harness {
 public:
  explicit Catch2(const HarnessSettings& settings) : samples_(settings.samples) {}

  Traits traits() const override {
    // Each launch spends about a second calibrating the clock.
    return {.writes_result_file = true,
            .selects = true,
            .timeout = Seconds(600),
            .budget = Seconds(120),
            .startup = Seconds(1),
            .clocking = Clocking::wall_clock,
            .hurries = true};
  }

  std::optional<Command> version_command(const Command& program) const override {
    Command help = program;
    help.argv.emplace_back("--help");
    return help;
  }

  void learn(const Source& help) override {
    LineReader lines(help.path, help.label);
    while (const auto line = lines.next()) {
      sets_warm_up_ = sets_warm_up_ || contains(*line, "--benchmark-warmup-time");
      may_skip_all_ = may_skip_all_ || contains(*line, "--allow-running-no-tests");
    }
  }

  Command command(const Command& program, const Request& request) const override {
    Command run = program;
    remove_options(run, {"-r", "--reporter", "-o", "--out", "--order"});
    remove_flags(run, {"--skip-benchmarks", "--benchmark-no-analysis"});
    if (!request.selectors.empty()) {
      // Catch2 requires all the words of a spec at once, but a comma in the user's would escape that.
      for (const auto place : test_spec_places(run)) {
        if (contains(run.argv[place], ",")) {
          run.argv[place] = "*";
        }
      }
      run.argv.push_back(exact_test_spec(request.selectors));
    } else if (test_spec_places(run).empty()) {
      // The tag for benchmarks hides them from a run that names nothing.
      run.argv.emplace_back("[!benchmark],~[.]");
    }
    const auto samples = samples_ || !request.sample_time
                             ? samples_
                             : static_cast<int>(std::ceil(*request.sample_time / request.hurried_sample));
    if (samples && !has_flag(run, "--benchmark-samples")) {
      run.argv.insert(run.argv.end(), {"--benchmark-samples", std::to_string(*samples)});
    }
    if (sets_warm_up_ && !has_flag(run, "--benchmark-warmup-time")) {
      run.argv.insert(run.argv.end(), {"--benchmark-warmup-time", request.sample_time ? "0" : "10"});
    }
    // Otherwise a launch whose test cases all skip fails.
    if (may_skip_all_ && !has_flag(run, "--allow-running-no-tests")) {
      run.argv.emplace_back("--allow-running-no-tests");
    }
    fix_seed(run);
    // Only the XML reporter keeps benchmarks, and only the mean is used, so the bootstrap would be wasted.
    run.argv.insert(run.argv.end(), {"--benchmark-no-analysis", "--order", "decl", "-r", "xml", "-o",
                                     request.result_file.generic_string()});
    return run;
  }

  Observation parse(const Source& source) const override { return read_catch2(source); }

  std::optional<std::string_view> result_in(std::string_view line) const override {
    return trimmed(line).starts_with("<mean value=") ? std::optional<std::string_view>("") : std::nullopt;
  }

 private:
  std::optional<int> samples_;
  bool sets_warm_up_ = false;
  bool may_skip_all_ = false;
};

}  // namespace

std::unique_ptr<Harness> make_catch2(const HarnessSettings& settings) {
  return std::make_unique<Catch2>(settings);
}

}  // namespace tandem
