#include "targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>
#include <set>
#include <sstream>

#include "binary/code.hpp"
#include "binary/executable.hpp"
#include "executor/archive.hpp"
#include "executor/url.hpp"
#include "harness/harness.hpp"
#include "pgo/dump.hpp"
#include "pgo/gcda.hpp"
#include "process/files.hpp"
#include "profile/costs.hpp"
#include "profile/gc_log.hpp"
#include "project/plan.hpp"
#include "schema/results_json.hpp"
#include "text/json.hpp"
#include "text/numbers.hpp"
#include "text/quantities.hpp"
#include "text/score_pattern.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

void require(bool holds, const char* promise) {
  if (!holds) {
    throw std::logic_error(fmt::format("broken promise: {}", promise));
  }
}

const fs::path& scratch() {
  static const TemporaryDirectory folder;
  return folder.path();
}

fs::path saved(std::string_view input, const fs::path& name = "input") {
  fs::path path = scratch() / name;
  // Truncating a file makes some file systems flush it.
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << input;
  return path;
}

/// Refusals do not end the target, so that one input reaches several parsers.
template <typename Parse>
void attempt(const Parse& parse) {
  try {
    parse();
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal says why");
  }
}

void check_observation(const Observation& observation) {
  std::set<std::string> names;
  for (const auto& observed : observation) {
    require(names.insert(observed.name).second, "case names are unique");
    require(observed.name == valid_utf8(observed.name), "case names are UTF-8");
    require(observed.samples.empty() == (observed.status != CaseStatus::measured),
            "only a measured case has values");
    require(observed.samples.empty() || observed.samples[0].metric.name == "time" ||
                observed.samples[0].metric.name == "score",
            "the main metric comes first");
    for (const auto& [metric, values, spread] : observed.samples) {
      require(!values.empty(), "a sample has a value");
      require(std::all_of(values.begin(), values.end(), [](double v) { return std::isfinite(v); }),
              "values are finite");
      require(!spread || (values.size() == 1 && spread->count > 1 && std::isfinite(spread->deviation)),
              "a spread belongs to one mean");
    }
  }
}

FuzzTarget harness_target(const std::string& name) {
  HarnessSettings settings{.name = name};
  if (name == "regex") {
    settings.scores = {parse_score_pattern(R"(load=loaded in (\S+) (?<unit>\w+))"),
                       parse_score_pattern(R"(query:req/s=query (?<name>\S*): (\S+)?)")};
    settings.success_patterns = {"passed"};
    settings.failure_patterns = {"FAIL"};
  }
  return {name, "data/harness/" + name, [settings](std::string_view input) {
            const Source source{saved(input), "input"};
            const auto harness = make_harness(settings);
            harness->learn(source);
            attempt([&] { harness->parse_list(source); });
            check_observation(harness->parse(source));
          }};
}

void fuzz_lines(std::string_view input) {
  LineReader lines(saved(input));
  while (const auto line = lines.next()) {
    require(line->find_first_of("\r\n\x1B") == std::string_view::npos, "a line is plain");
    require(split_csv(*line, ',').size() <= split_fields(*line, ',').size(), "quotes only join fields");
  }
}

void fuzz_numbers(std::string_view input) {
  for (const auto text : split_fields(input, '\n')) {
    if (const auto certain = parse_number(text, Comma::unknown)) {
      require(std::isfinite(*certain), "numbers are finite");
      require(
          certain == parse_number(text, Comma::decimal) && certain == parse_number(text, Comma::thousands),
          "what is not in doubt has one reading");
    }
    require(parse_count(text).value_or(0) >= 0, "counts are not negative");
  }
}

void fuzz_words(std::string_view input) {
  const auto words = split_words(input);
  require(split_words(join_words(words)) == words, "quoted words read back");
}

void fuzz_options(std::string_view input) {
  for (const auto text : split_fields(input, '\n')) {
    attempt([&] { require(parse_percent(text, "it") >= 0, "a percentage is not negative"); });
    attempt([&] { require(parse_seconds(text, "it").count() >= 0, "a time is not negative"); });
    attempt([&] { parse_case_threshold(text, "it"); });
    attempt([&] {
      const Shard shard = parse_shard(text, "it");
      require(shard.index >= 1 && shard.index <= shard.count, "a shard is one of its parts");
    });
  }
}

void fuzz_plan(std::string_view input) {
  fs::create_directories(scratch() / "tandem/plan");
  // The input is the project's file, an empty line, and then the file of its one declaration.
  const auto split = std::min(input.find("\n\n"), input.size());
  saved(input.substr(0, split), "tandem/plan/project");
  saved(input.substr(std::min(split + 2, input.size())), "tandem/plan/1-Release");
  load_plan(scratch());
}

template <DumpScan (*scan)(LineReader&, std::uint64_t)>
void fuzz_dump(std::string_view input) {
  LineReader lines(saved(input));
  const DumpScan found = scan(lines, 10);
  require(
      std::all_of(found.blocks.begin(), found.blocks.end(), [](auto& block) { return block.count >= 10; }),
      "blocks reach the cutoff");
}

void fuzz_gcda(std::string_view input) {
  const Gcda profile = parse_gcda(input);
  const std::string written = serialize_gcda(profile);
  require(serialize_gcda(parse_gcda(written)) == written, "a profile reads back");
  Gcda total;
  accumulate_gcda(total, profile, 3);
  accumulate_gcda(total, profile, 1);
}

/// Mutations would otherwise never get past a header's checksum.
std::string with_tar_checksums(std::string archive) {
  for (std::size_t at = 0; at + 512 <= archive.size(); at += 512) {
    if (archive.compare(at + 257, 5, "ustar") == 0) {
      archive.replace(at + 148, 8, 8, ' ');
      const auto header = std::string_view(archive).substr(at, 512);
      const auto add = [](unsigned sum, unsigned char byte) { return sum + byte; };
      archive.replace(at + 148, 6,
                      fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0U, add)));
    }
  }
  return archive;
}

void fuzz_archive(std::string_view input) {
  // No folder can be made inside a file, so the archive is read and checked, but nothing is ever written.
  try {
    extract_archive(with_tar_checksums(std::string(input)), saved("") / "destination");
  } catch (const Error& error) {
    if (!contains(error.what(), "cannot extract into")) {
      throw;
    }
  }
}

void fuzz_elf(std::string_view input) {
  const fs::path file = saved(input);
  read_executable(file);
  code_size(file);
}

}  // namespace

bool FuzzTarget::run(std::string_view input) const {
  bool accepted = false;
  attempt([&] {
    parse(input);
    accepted = true;
  });
  return accepted;
}

std::vector<FuzzTarget> fuzz_targets() {
  using Input = std::string_view;
  std::vector<FuzzTarget> targets{
      {"lines", "fuzz/seeds/lines", fuzz_lines},
      {"numbers", "fuzz/seeds/numbers", fuzz_numbers},
      {"json", "fuzz/seeds/json", [](Input input) { Json::parse(input, "input"); }},
      {"words", "fuzz/seeds/words", fuzz_words},
      {"options", "fuzz/seeds/options", fuzz_options},
      {"url", "fuzz/seeds/url", [](Input input) { parse_device_url(input); }},
      {"plan", "fuzz/seeds/plan", fuzz_plan},
      {"results", "data/results", [](Input input) { read_results(saved(input)); }},
      {"gc-log", "data/gc", [](Input input) { read_gc_log(saved(input)); }},
      {"cachegrind", "fuzz/seeds/cachegrind",
       [](Input input) {
         std::istringstream stream{std::string(input)};
         parse_cost_file(stream, "input");
       }},
      {"gcc-dump", "fuzz/seeds/gcc-dump", fuzz_dump<scan_gcc_dump>},
      {"llvm-remarks", "fuzz/seeds/llvm-remarks", fuzz_dump<scan_llvm_remarks>},
      {"llvm-dump", "fuzz/seeds/llvm-dump", [](Input input) { scan_llvm_dump({saved(input)}, 10); }},
      {"gcda", "fuzz/seeds/gcda", fuzz_gcda},
      {"archive", "fuzz/seeds/archive", fuzz_archive},
      {"elf", "fuzz/seeds/elf", fuzz_elf},
  };
  for (const auto& name : harness_names()) {
    if (name != "command") {
      targets.push_back(harness_target(name));
    }
  }
  return targets;
}

}  // namespace tandem
