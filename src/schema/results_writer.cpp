#include <cmath>

#include "model/version.hpp"
#include "schema/results_json.hpp"
#include "text/json_writer.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

std::optional<double> in_seconds(const std::optional<Seconds>& duration) {
  return duration ? std::optional(duration->count()) : std::nullopt;
}

bool is_bounded(const Interval& interval) {
  return std::isfinite(interval.low) && std::isfinite(interval.high);
}

void write_interval(JsonWriter& json, const std::optional<Interval>& interval) {
  if (interval && is_bounded(*interval)) {
    json.value(std::vector{interval->low, interval->high});
  } else {
    json.null();
  }
}

void write_fields(JsonWriter& json, const Policy& policy) {
  json.field("threshold", policy.threshold);
  json.key("gates").objects(policy.gates, [&](const Gate& gate) {
    json.field("metric", gate.metric);
    json.field("threshold", gate.threshold);
  });
  json.key("case_thresholds").objects(policy.case_thresholds, [&](const CaseThreshold& rule) {
    json.field("pattern", rule.pattern);
    json.field("threshold", rule.threshold);
  });
  json.field("false_alarm_rate", policy.false_alarm_rate);
  json.field("budget", in_seconds(policy.budget));
  json.field("timeout", in_seconds(policy.timeout));
  json.field("rounds", policy.rounds);
  json.field("schedule", to_string(policy.schedule));
  json.field("core", policy.core);
  json.field("jobs", policy.jobs);
  json.field("together", policy.together);
  // As a number, JavaScript would round it to 53 bits.
  json.field("seed", std::to_string(policy.seed));
  json.key("shard").object([&] {
    json.field("index", policy.shard.index);
    json.field("count", policy.shard.count);
  });
  json.field("report_only", policy.report_only);
  json.field("fail_inconclusive", policy.fail_inconclusive);
  json.field("fail_fast", policy.fail_fast);
  json.field("accepted", policy.accepted);
}

void write_fields(JsonWriter& json, const BenchmarkRun& run) {
  json.field("name", run.name);
  json.field("group", run.group);
  json.field("config", run.config);
  json.field("harness", run.harness);
  json.field("device", run.device);
  json.key("variants").objects(run.variants, [&](const VariantInfo& variant) {
    json.field("name", variant.name);
    json.field("command", variant.command);
    json.field("commit", variant.commit);
    json.field("reason", variant.reason);
    json.field("compiler", variant.compiler);
    json.field("build_type", variant.build_type);
  });
  json.key("policy").object([&] { write_fields(json, run.policy); });
  json.field("seconds", run.spent.count());
  json.field("interrupted", run.interrupted);
  json.field("notes", run.notes);
}

void write_evidence(JsonWriter& json, const Comparison& row) {
  if (row.failure) {
    json.key("failure").object([&failure = *row.failure, &json] {
      json.field("message", failure.message);
      json.field("command", failure.command);
      json.field("output", failure.output);
    });
  }
  json.key("functions").objects(row.functions, [&](const FunctionChange& change) {
    json.field("function", change.function);
    json.field("file", change.file);
    json.field("line", change.line);
    json.field("old_instructions", change.old_instructions);
    json.field("new_instructions", change.new_instructions);
  });
  auto bounded_steps = row.narrowing;
  std::erase_if(bounded_steps, [](const IntervalStep& step) { return !is_bounded(step.interval); });
  json.key("narrowing").objects(bounded_steps, [&](const IntervalStep& step) {
    json.field("rounds", step.rounds);
    write_interval(json.key("interval"), step.interval);
  });
  json.key("raw_rounds").object([&] {
    json.key("old").array(row.rounds, [&](const Round& round) { json.value(round.old_value); });
    json.key("new").array(row.rounds, [&](const Round& round) { json.value(round.new_value); });
    json.key("old_first").array(row.rounds, [&](const Round& round) { json.value(round.old_first); });
  });
}

void write_fields(JsonWriter& json, const Comparison& row) {
  json.field("benchmark", row.benchmark);
  json.field("case", row.case_name);
  json.field("old", row.old_variant);
  json.field("new", row.new_variant);
  json.field("metric", row.metric.name);
  json.field("unit", row.metric.unit);
  json.field("better", row.metric.better == Better::lower ? "lower" : "higher");
  json.field("exact", row.metric.exact);
  json.field("gated", row.gated);
  json.field("threshold", row.threshold);
  json.field("verdict", to_string(row.verdict));
  json.field("fails", row.fails);
  json.field("accepted", row.accepted);
  json.field("change", row.change);
  write_interval(json.key("interval"), row.interval);
  json.field("old_value", row.old_value);
  json.field("new_value", row.new_value);
  json.field("rounds", row.rounds.size());
  json.field("schedule", to_string(row.schedule));
  json.field("schedule_reason", row.schedule_reason);
  json.field("after_predecessors", row.after_predecessors);
  json.field("seconds", row.spent.count());
  json.field("notes", row.notes);
  json.field("reproduce", row.reproduce);
  write_evidence(json, row);
}

void write_fields(JsonWriter& json, const PgoSummary& summary) {
  json.field("variant", summary.variant);
  json.field("profile", summary.profile);
  json.field("functions_applied", summary.functions_applied);
  json.field("files_applied", summary.files_applied);
  json.field("stale", summary.stale);
  json.field("untrained", summary.untrained);
  json.key("hot_blocks").objects(summary.hot_blocks, [&](const HotBlock& block) {
    json.field("count", block.count);
    json.field("estimated", block.estimated);
    json.field("dump", block.dump);
    json.field("function", block.function);
    json.field("block", block.block);
    json.field("file", block.file);
    json.field("line", block.line);
    json.field("statement", block.statement);
  });
}

}  // namespace

void write_results_json(std::ostream& out, const Results& results) {
  JsonWriter json(out);
  const auto write_each = [&](const auto& item) { write_fields(json, item); };
  json.object([&] {
    json.field("format", results_format);
    json.field("version", results_version);
    json.field("tandem", driver_version);
    json.field("run", results.run);
    json.field("started", results.started);
    json.key("machine").object([&] {
      for (const auto& [name, description] : results.machine) {
        json.field(name, description);
      }
    });
    json.key("benchmarks").objects(results.benchmarks, write_each);
    json.key("comparisons").objects(results.comparisons, write_each);
    json.key("pgo").objects(results.pgo, write_each);
  });
}

}  // namespace tandem
