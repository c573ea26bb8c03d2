#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/case_list.hpp"
#include "harness/frameworks.hpp"
#include "harness/swift_output.hpp"
#include "text/numbers.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The heading of a driver's listing tells which flags it takes.
enum class SwiftGeneration {
  unknown,
  iterations,   ///< 2016-2017: "Enabled Tests". A sample lasts a second unless its iterations are fixed.
  sample_time,  ///< 2018-2022: "#,Test,[Tags]".
  json,         ///< Since late 2022: "# Test [Tags]".
};

struct SwiftListing {
  SwiftGeneration generation = SwiftGeneration::unknown;
  std::vector<std::string> names;
  std::vector<std::string> numbers;
};

void add_listed_test(SwiftListing& listing, std::string_view line) {
  if (listing.generation == SwiftGeneration::iterations) {
    const auto name = trimmed(line.substr(0, line.find(",[")));
    if (!name.empty() && !contains(name, " ") && (line.starts_with(' ') || contains(line, ",["))) {
      listing.names.emplace_back(name);
    }
    return;
  }
  const auto cells =
      listing.generation == SwiftGeneration::json ? split_blanks(line) : split_fields(line, ',');
  if (cells.size() > 1 && parse_count(cells[0]) && (cells.size() == 2 || cells[2].starts_with('['))) {
    listing.numbers.emplace_back(cells[0]);
    listing.names.emplace_back(cells[1]);
  }
}

SwiftListing read_swift_listing(const Source& source) {
  LineReader lines(source.path, source.label);
  SwiftListing listing;
  while (const auto line = lines.next()) {
    if (line->starts_with("Enabled Tests")) {
      listing.generation = SwiftGeneration::iterations;
    } else if (line->starts_with("#,Test,")) {
      listing.generation = SwiftGeneration::sample_time;
    } else if (line->starts_with("# Test ")) {
      listing.generation = SwiftGeneration::json;
    } else if (listing.generation != SwiftGeneration::unknown) {
      add_listed_test(listing, *line);
    }
    if (listing.names.size() > max_cases) {
      lines.fail(fmt::format("more than the limit of {} tests are listed", max_cases));
    }
  }
  return listing;
}

class Swift : public Harness {
 public:
  explicit Swift(const HarnessSettings& settings) : filter_(settings.filter), samples_(settings.samples) {}

  // Swift's own suite has over a thousand tests.
  Traits traits() const override {
    return {.selects = true,
            .short_samples = true,
            .fixed_iterations = true,
            .selects_by_name = true,
            .timeout = Seconds(1800),
            .budget = Seconds(120)};
  }

  /// The oldest drivers trap on --help.
  std::optional<Command> version_command(const Command& program) const override { return listing(program); }

  void learn(const Source& output) override {
    const SwiftListing listed = read_swift_listing(output);
    generation_ = listed.generation;
    selecting_words_.insert(listed.names.begin(), listed.names.end());
    selecting_words_.insert(listed.numbers.begin(), listed.numbers.end());
  }

  std::optional<Command> list_command(const Command& program) const override {
    return generation_ == SwiftGeneration::unknown ? std::nullopt : std::optional(listing(program));
  }

  std::vector<std::string> parse_list(const Source& source) override {
    auto names = read_swift_listing(source).names;
    std::erase_if(names, [&](const std::string& name) { return !filter_.search(name); });
    return names;
  }

  Command command(const Command& program, const Request& request) const override {
    Command run = plain(program);
    if (request.iterations) {
      remove_flags(run, {"--num-iters", "--num-samples", "--sample-time"});
      run.argv.insert(run.argv.end(),
                      {"--num-samples=1", fmt::format("--num-iters={}", *request.iterations)});
    } else {
      set_sample_length(run, request.sample_time);
    }
    if (generation_ == SwiftGeneration::json) {
      run.argv.emplace_back("--json");
    }
    if (!request.selectors.empty()) {
      const auto selects = [&](const std::string& word) {
        return selecting_words_.contains(word) || word.starts_with('+');
      };
      run.argv.erase(std::remove_if(run.argv.begin() + 1, run.argv.end(), selects), run.argv.end());
      run.argv.insert(run.argv.end(), request.selectors.begin(), request.selectors.end());
    }
    return run;
  }

  Observation parse(const Source& source) const override { return read_swift(source); }

 private:
  void set_sample_length(Command& run, std::optional<Seconds> time) const {
    if (samples_ || (time && !has_flag(run, "--num-samples"))) {
      remove_flags(run, {"--num-samples"});
      run.argv.push_back(fmt::format("--num-samples={}", samples_.value_or(1)));
    }
    if (time && !has_flag(run, "--num-iters")) {
      remove_flags(run, {"--sample-time"});
      run.argv.push_back(generation_ == SwiftGeneration::iterations
                             ? "--num-iters=1"
                             : fmt::format("--sample-time={:.6f}", time->count()));
    }
  }

  static Command plain(Command program) {
    remove_flags(program, {"--delim", "--json", "--list"});
    program.environment.try_emplace("SWIFT_DETERMINISTIC_HASHING", "1");
    return program;
  }

  static Command listing(const Command& program) {
    Command list = plain(program);
    list.argv.emplace_back("--list");
    return list;
  }

  Regex filter_;
  std::optional<int> samples_;
  SwiftGeneration generation_ = SwiftGeneration::unknown;
  std::set<std::string> selecting_words_;  ///< Left on the command line, they would widen a selection.
};

}  // namespace

std::unique_ptr<Harness> make_swift(const HarnessSettings& settings) {
  return std::make_unique<Swift>(settings);
}

}  // namespace tandem
