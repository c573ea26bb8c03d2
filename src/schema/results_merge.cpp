#include "schema/results_merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace tandem {
namespace {

constexpr std::string_view shard_metric = "shards";
constexpr std::string_view missing_shards_case = "missing shards";

Comparison shard_problem(const BenchmarkRun& run, std::string_view case_name, std::string message) {
  Comparison row;
  row.benchmark = run.name;
  row.case_name = case_name;
  if (!run.variants.empty()) {
    row.old_variant = run.variants.front().name;
    row.new_variant = run.variants.back().name;
  }
  row.metric.name = shard_metric;
  row.verdict = Verdict::error;
  row.fails = true;
  row.failure = Failure{std::move(message)};
  return row;
}

std::string shard_label(Shard shard) { return fmt::format("{}/{}", shard.index, shard.count); }

/// Why two shards cannot be parts of one run; empty if they can.
std::string shard_mismatch(const BenchmarkRun& first, const BenchmarkRun& other) {
  const auto both =
      fmt::format("shards {} and {}", shard_label(first.policy.shard), shard_label(other.policy.shard));
  if (first.policy.shard.count != other.policy.shard.count) {
    return both + " split the cases differently; give every job the same N";
  }
  for (const auto& ours : first.variants) {
    for (const auto& theirs : other.variants) {
      if (ours.name == theirs.name && !ours.commit.empty() && !theirs.commit.empty() &&
          ours.commit != theirs.commit) {
        return fmt::format("{} measured different commits as '{}', {} and {}; merge the files of one run",
                           both, ours.name, ours.commit, theirs.commit);
      }
    }
  }
  return "";
}

class Merger {
 public:
  void add(Results part) {
    // Whether they are still missing is worked out afresh.
    std::erase_if(part.comparisons, [](const Comparison& row) {
      return row.case_name == missing_shards_case && is_shard_problem(row);
    });
    std::map<std::string, std::vector<BenchmarkRun>> shards_by_name;
    std::vector<std::string> order;
    for (auto& run : part.benchmarks) {
      if (!shards_by_name.contains(run.name)) {
        order.push_back(run.name);
      }
      shards_by_name[run.name].push_back(std::move(run));
    }
    std::map<std::string, std::optional<std::string>> new_names;
    for (const auto& name : order) {
      new_names[name] = add_benchmark(std::move(shards_by_name[name]), part.run);
    }
    for (auto& row : part.comparisons) {
      if (const auto& name = new_names.try_emplace(row.benchmark, row.benchmark).first->second) {
        row.benchmark = *name;
        // Each shard has the whole program.
        if (row.case_name != whole_program ||
            program_rows_.insert({row.benchmark, row.new_variant, row.metric.name}).second) {
          merged_.comparisons.push_back(std::move(row));
        }
      }
    }
    add_context(part);
  }

  Results finish(ExpectedShards expected) {
    if (expected == ExpectedShards::all) {
      for (const auto& [name, known] : known_) {
        report_missing(known);
      }
    }
    merged_.comparisons.insert(merged_.comparisons.end(), problems_.begin(), problems_.end());
    return std::move(merged_);
  }

 private:
  struct Known {
    std::size_t first = 0;  ///< In merged_.benchmarks.
    std::string run;
    std::set<int> shards;
  };

  /// The name that the benchmark's comparisons go by; absent if they repeat earlier ones.
  std::optional<std::string> add_benchmark(std::vector<BenchmarkRun> shards, const std::string& run_id) {
    const std::string given = shards.front().name;
    std::string name = given;
    for (int copy = 2; is_separate_run(name, shards.front(), run_id); ++copy) {
      name = fmt::format("{} #{}", given, copy);
    }
    bool any_new = false;
    for (auto& shard : shards) {
      shard.name = name;
      any_new |= add_shard(std::move(shard), run_id);
    }
    return any_new ? std::optional(name) : std::nullopt;
  }

  bool is_separate_run(const std::string& name, const BenchmarkRun& run, const std::string& run_id) const {
    const auto found = known_.find(name);
    if (found == known_.end()) {
      return false;
    }
    const bool whole = run.policy.shard.count == 1;
    const bool known_whole = merged_.benchmarks[found->second.first].policy.shard.count == 1;
    return whole != known_whole || (whole && (run_id.empty() || run_id != found->second.run));
  }

  bool add_shard(BenchmarkRun run, const std::string& run_id) {
    const Shard shard = run.policy.shard;
    const auto [entry, fresh] = known_.try_emplace(run.name, Known{merged_.benchmarks.size(), run_id});
    Known& known = entry->second;
    const auto mismatch = fresh ? "" : shard_mismatch(merged_.benchmarks[known.first], run);
    if (!mismatch.empty()) {
      problems_.push_back(shard_problem(run, "mismatched shard " + shard_label(shard), mismatch));
    }
    const bool same_split = fresh || merged_.benchmarks[known.first].policy.shard.count == shard.count;
    if (same_split && !known.shards.insert(shard.index).second) {
      problems_.push_back(shard_problem(
          run, "repeated shard " + shard_label(shard),
          fmt::format("shard {} is repeated, and only the first counts; name each results file once",
                      shard_label(shard))));
      return false;
    }
    merged_.benchmarks.push_back(std::move(run));
    // A shard without cases builds no baseline, so it cannot be the one that the others are held against.
    if (const auto& sides = merged_.benchmarks[known.first].variants;
        same_split && (sides.empty() || sides[0].commit.empty())) {
      known.first = merged_.benchmarks.size() - 1;
    }
    return true;
  }

  void report_missing(const Known& known) {
    constexpr int most_named = 20;
    const BenchmarkRun& run = merged_.benchmarks[known.first];
    const int count = run.policy.shard.count;
    std::string names;
    int named = 0;
    for (int index = 1; index <= count && named <= most_named; ++index) {
      if (!known.shards.contains(index)) {
        names += named == 0 ? "" : ", ";
        names += ++named > most_named ? "..." : shard_label({index, count});
      }
    }
    if (named > 0) {
      problems_.push_back(shard_problem(
          run, missing_shards_case,
          fmt::format(
              "{} {} {} missing, so some cases have no result; merge the file of every shard, or pass "
              "--partial",
              named == 1 ? "shard" : "shards", names, named == 1 ? "is" : "are")));
    }
  }

  void add_context(Results& part) {
    merged_.unfinished |= part.unfinished;
    if (merged_.run.empty()) {
      merged_.run = part.run;
    }
    if (merged_.started.empty() || (!part.started.empty() && part.started < merged_.started)) {
      merged_.started = part.started;
    }
    for (const auto& [name, description] : part.machine) {
      if (machine_facts_.emplace(name, description).second) {
        auto& all = merged_.machine[name];
        all += all.empty() ? description : "; " + description;
      }
    }
    for (auto& summary : part.pgo) {
      if (std::none_of(merged_.pgo.begin(), merged_.pgo.end(),
                       [&](const PgoSummary& known) { return known.variant == summary.variant; })) {
        merged_.pgo.push_back(std::move(summary));
      }
    }
  }

  Results merged_;
  std::map<std::string, Known> known_;
  std::set<std::pair<std::string, std::string>> machine_facts_;
  std::set<std::array<std::string, 3>> program_rows_;
  std::vector<Comparison> problems_;
};

}  // namespace

bool is_shard_problem(const Comparison& row) {
  return row.verdict == Verdict::error && row.metric.name == shard_metric;
}

Results merge_results(std::vector<Results> parts, ExpectedShards expected) {
  Merger merger;
  for (auto& part : parts) {
    merger.add(std::move(part));
  }
  return merger.finish(expected);
}

}  // namespace tandem
