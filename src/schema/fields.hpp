#pragma once

#include <concepts>
#include <type_traits>

#include "model/results.hpp"

// The name of each field in a results file, for both the reader and the writer. A new field also goes into
// docs/results.schema.json.

namespace tandem {

/// The type, const or not.
template <class Given, class Type>
concept OfType = std::same_as<std::remove_const_t<Given>, Type>;

/// Marks a number that is written as a string, because JavaScript would round it to 53 bits.
struct AsText {};

void list_fields(OfType<Gate> auto& gate, auto&& field) {
  field("metric", gate.metric);
  field("threshold", gate.threshold);
}

void list_fields(OfType<CaseThreshold> auto& rule, auto&& field) {
  field("pattern", rule.pattern);
  field("threshold", rule.threshold);
}

void list_fields(OfType<Shard> auto& shard, auto&& field) {
  field("index", shard.index);
  field("count", shard.count);
}

void list_fields(OfType<Policy> auto& policy, auto&& field) {
  field("threshold", policy.threshold);
  field("gates", policy.gates);
  field("case_thresholds", policy.case_thresholds);
  field("false_alarm_rate", policy.false_alarm_rate);
  field("budget", policy.budget);
  field("timeout", policy.timeout);
  field("rounds", policy.rounds);
  field("schedule", policy.schedule);
  field("core", policy.core);
  field("jobs", policy.jobs);
  field("layouts", policy.layouts);
  field("together", policy.together);
  field("seed", policy.seed, AsText());
  field("shard", policy.shard);
  field("report_only", policy.report_only);
  field("fail_inconclusive", policy.fail_inconclusive);
  field("fail_uncompared", policy.fail_uncompared);
  field("fail_fast", policy.fail_fast);
  field("all_cases", policy.all_cases);
  field("accepted", policy.accepted);
}

void list_fields(OfType<VariantInfo> auto& variant, auto&& field) {
  field("name", variant.name);
  field("command", variant.command);
  field("commit", variant.commit);
  field("reason", variant.reason);
  field("compiler", variant.compiler);
  field("build_type", variant.build_type);
}

void list_fields(OfType<BenchmarkRun> auto& run, auto&& field) {
  field("name", run.name);
  field("group", run.group);
  field("config", run.config);
  field("harness", run.harness);
  field("device", run.device);
  field("variants", run.variants);
  field("policy", run.policy);
  field("view", run.view);
  field("ladder", run.ladder);
  field("seconds", run.spent);
  field("interrupted", run.interrupted);
  field("notes", run.notes);
  field("uncompared", run.uncompared);
}

void list_fields(OfType<Failure> auto& failure, auto&& field) {
  field("message", failure.message);
  field("command", failure.command);
  field("output", failure.output);
}

void list_fields(OfType<LineRange> auto& lines, auto&& field) {
  field("file", lines.file);
  field("first", lines.first);
  field("last", lines.last);
}

void list_fields(OfType<FunctionChange> auto& change, auto&& field) {
  field("function", change.function);
  field("file", change.file);
  field("line", change.line);
  field("old_instructions", change.old_instructions);
  field("new_instructions", change.new_instructions);
  field("changed", change.changed);
  field("changed_data", change.changed_data);
  field("changed_lines", change.changed_lines);
  field("lines_guessed", change.lines_guessed);
}

void list_fields(OfType<AsBuilt> auto& shown, auto&& field) {
  field("verdict", shown.verdict);
  field("change", shown.change);
  field("interval", shown.interval);
}

void list_fields(OfType<IntervalStep> auto& step, auto&& field) {
  field("rounds", step.rounds);
  field("interval", step.interval);
}

void list_fields(OfType<HotBlock> auto& block, auto&& field) {
  field("count", block.count);
  field("estimated", block.estimated);
  field("dump", block.dump);
  field("function", block.function);
  field("block", block.block);
  field("file", block.file);
  field("line", block.line);
  field("statement", block.statement);
}

void list_fields(OfType<BoltedFile> auto& bolted, auto&& field) {
  field("file", bolted.file);
  field("functions", bolted.functions);
  field("functions_profiled", bolted.functions_profiled);
  field("notes", bolted.notes);
}

void list_fields(OfType<PgoSummary> auto& summary, auto&& field) {
  field("variant", summary.variant);
  field("profile", summary.profile);
  field("functions_applied", summary.functions_applied);
  field("files_applied", summary.files_applied);
  field("stale", summary.stale);
  field("untrained", summary.untrained);
  field("hot_blocks", summary.hot_blocks);
  field("bolted", summary.bolted);
}

/// Without `rounds` and `raw_rounds`, which hold one member in two forms.
void list_fields(OfType<Comparison> auto& row, auto&& field) {
  field("benchmark", row.benchmark);
  field("case", row.case_name);
  field("old", row.old_variant);
  field("new", row.new_variant);
  field("metric", row.metric.name);
  field("unit", row.metric.unit);
  field("better", row.metric.better);
  field("exact", row.metric.exact);
  field("gated", row.gated);
  field("threshold", row.threshold);
  field("verdict", row.verdict);
  field("fails", row.fails);
  field("accepted", row.accepted);
  field("change", row.change);
  field("interval", row.interval);
  field("old_value", row.old_value);
  field("new_value", row.new_value);
  field("schedule", row.schedule);
  field("schedule_reason", row.schedule_reason);
  field("after_predecessors", row.after_predecessors);
  field("as_built", row.as_built);
  field("seconds", row.spent);
  field("notes", row.notes);
  field("cause", row.cause);
  field("at", row.at);
  field("reproduce", row.reproduce);
  field("failure", row.failure);
  field("functions", row.functions);
  field("functions_per_iteration", row.functions_per_iteration);
  field("narrowing", row.narrowing);
}

void list_fields(OfType<Results> auto& results, auto&& field) {
  field("run", results.run);
  field("started", results.started);
  field("unfinished", results.unfinished);
  field("machine", results.machine);
  field("benchmarks", results.benchmarks);
  field("comparisons", results.comparisons);
  field("pgo", results.pgo);
}

}  // namespace tandem
