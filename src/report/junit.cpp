#include "report/junit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "report/numbers.hpp"
#include "report/wording.hpp"
#include "text/escape.hpp"

namespace tandem {
namespace {

constexpr std::size_t junit_output_lines = 100;
constexpr std::size_t junit_message_bytes = 1000;

struct JunitSuite {
  std::string benchmark;
  Rows rows;
  Seconds spent{};
};

/// The child element that marks a test case; empty for one that passed.
std::string_view junit_outcome(const Comparison& row) {
  if (row.fails) {
    return row.verdict == Verdict::error ? "error" : "failure";
  }
  const bool undecided = row.verdict == Verdict::inconclusive || row.verdict == Verdict::skipped ||
                         row.verdict == Verdict::error;
  return undecided ? "skipped" : "";
}

auto count_outcome(const Rows& rows, std::string_view outcome) {
  return std::count_if(rows.begin(), rows.end(),
                       [&](const Comparison* row) { return junit_outcome(*row) == outcome; });
}

/// The attributes that the root and a suite share.
std::string junit_totals(const Rows& rows, Seconds spent) {
  return fmt::format(R"(tests="{}" failures="{}" errors="{}" time="{:.3f}")", rows.size(),
                     count_outcome(rows, "failure"), count_outcome(rows, "error"), spent.count());
}

std::vector<JunitSuite> junit_suites(const Results& results) {
  std::map<std::string_view, Seconds> spent;
  for (const auto& run : results.benchmarks) {
    spent[run.name] += run.spent;
  }
  std::vector<JunitSuite> suites;
  std::map<std::string_view, std::size_t> places;
  for (const auto& row : results.comparisons) {
    const auto [place, fresh] = places.try_emplace(row.benchmark, suites.size());
    if (fresh) {
      suites.push_back({row.benchmark, {}, spent[row.benchmark]});
    }
    suites[place->second].rows.push_back(&row);
  }
  return suites;
}

void write_junit_properties(std::ostream& out, const BenchmarkRun& run) {
  const auto property = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) {
      out << fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", escape_attribute(name),
                         escape_attribute(value));
    }
  };
  out << "    <properties>\n";
  property("threshold", format_threshold(run.policy.threshold));
  property("seed", std::to_string(run.policy.seed));
  property("harness", run.harness);
  property("device", run.device);
  property("interrupted", run.interrupted ? "true" : "");
  for (const auto& variant : run.variants) {
    property(variant.name + ".commit", variant.commit);
    property(variant.name + ".reason", variant.reason);
    property(variant.name + ".compiler", variant.compiler);
    property(variant.name + ".build_type", variant.build_type);
  }
  out << "    </properties>\n";
}

/// Some readers show only the message and others only the body, so the body stands on its own.
std::string junit_body(const Outline& outline, const Comparison& row) {
  Lines lines = describe_evidence(row, junit_output_lines);
  if (!row.failure) {
    lines.insert(lines.begin(), describe_row(outline, row));
  }
  if (row.fails) {
    const auto& run = outline.benchmark(row.benchmark);
    lines.push_back(describe_schedule(row));
    for (const auto& variant : run.variants) {
      if (variant.name == row.old_variant || variant.name == row.new_variant) {
        lines.push_back(describe_variant(variant));
      }
    }
    for (const auto& note : run.notes) {
      lines.push_back("note: " + note);
    }
  }
  return escape_markup(join_parts(lines, "\n"));
}

void write_junit_outcome(std::ostream& out, const Outline& outline, const Comparison& row) {
  const auto outcome = junit_outcome(row);
  const auto body = junit_body(outline, row);
  if (outcome.empty()) {
    out << "      <system-out>" << body << "</system-out>\n";
    return;
  }
  out << fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", outcome, to_string(row.verdict),
                     escape_attribute(keep_start(describe_row(outline, row), junit_message_bytes)), body);
}

void write_junit_suite(std::ostream& out, const Outline& outline, const JunitSuite& suite) {
  const auto name = escape_attribute(suite.benchmark.empty() ? "tandem" : printable_line(suite.benchmark));
  out << fmt::format(R"(  <testsuite name="{}" {} skipped="{}")", name, junit_totals(suite.rows, suite.spent),
                     count_outcome(suite.rows, "skipped"));
  if (const auto& started = outline.results().started; started.ends_with('Z')) {
    out << " timestamp=\"" << escape_attribute(started.substr(0, started.size() - 1)) << '"';
  }
  out << ">\n";
  if (const auto& run = outline.benchmark(suite.benchmark); !run.name.empty()) {
    write_junit_properties(out, run);
  }
  UniqueNames names;
  for (const auto* row : suite.rows) {
    const auto title = outline.title(*row);
    // The metrics of a case come from the same runs, whose time must count once.
    out << fmt::format("    <testcase classname=\"bench.{}\" name=\"{}\" time=\"{:.3f}\">\n", name,
                       escape_attribute(names.claim(title.empty() ? "tandem" : title)),
                       outline.is_main(*row) ? row->spent.count() : 0.0);
    write_junit_outcome(out, outline, *row);
    out << "    </testcase>\n";
  }
  out << "  </testsuite>\n";
}

void write_junit_document(std::ostream& out, const Outline& outline) {
  const auto suites = junit_suites(outline.results());
  Seconds spent{};
  for (const auto& suite : suites) {
    spent += suite.spent;
  }
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  out << "<testsuites name=\"tandem\" " << junit_totals(outline.by_importance(), spent) << ">\n";
  for (const auto& suite : suites) {
    write_junit_suite(out, outline, suite);
  }
  out << "</testsuites>\n";
}

Comparison junit_stand_in(const BenchmarkRun& run, std::string name, bool fails, std::string message) {
  Comparison row;
  row.benchmark = run.name;
  if (!run.variants.empty()) {
    row.old_variant = run.variants.front().name;
    row.new_variant = run.variants.back().name;
  }
  row.case_name = std::move(name);
  row.fails = fails;
  row.verdict = fails ? Verdict::error : Verdict::skipped;
  row.failure = Failure{std::move(message)};
  return row;
}

/// Test cases for the outcomes that no comparison shows. Without them a reader would see a pass, or take a
/// file with no cases for a broken upload.
std::vector<Comparison> junit_stand_ins(const Outline& outline) {
  if (outline.results().comparisons.empty()) {
    return {junit_stand_in({}, "no results", !is_empty_shard(outline.results()), describe_outcome(outline))};
  }
  std::vector<Comparison> rows;
  for (const auto& run : outline.results().benchmarks) {
    if (run.interrupted) {
      rows.push_back(junit_stand_in(run, "interrupted", true, "the run was interrupted; run it again"));
    }
    for (const auto& part : run.uncompared) {
      rows.push_back(junit_stand_in(run, "not compared", false, part));
    }
  }
  if (outline.results().unfinished) {
    rows.push_back(junit_stand_in({}, "unfinished", true, "the run did not reach its end; run it again"));
  }
  return rows;
}

}  // namespace

void write_junit(std::ostream& out, const Results& results) {
  const Outline outline(results);
  const auto stand_ins = junit_stand_ins(outline);
  if (stand_ins.empty()) {
    write_junit_document(out, outline);
    return;
  }
  Results completed = results;
  completed.comparisons.insert(completed.comparisons.end(), stand_ins.begin(), stand_ins.end());
  write_junit_document(out, Outline(completed));
}

}  // namespace tandem
