#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/outline.hpp"

namespace tandem {

// The sentences that reports share. All are printable plain text, still to be escaped for the format.

using Lines = std::vector<std::string>;

/// A row's figures. What is unknown is empty.
struct Figures {
  std::string change;
  std::string interval;  ///< "exact" for a metric that needs none.
  std::string old_value;
  std::string new_value;
  std::string difference;
  std::string rounds;
};

Figures figures_of(const Comparison& row);

/// In instructions. `change` is "(appeared)" or "(vanished)" where only one side has the function.
Figures figures_of(const FunctionChange& change);

/// What the verdict alone would hide, such as "accepted" or "not a gate", joined by commas.
std::string remarks_on(const Outline& outline, const Comparison& row);

/// The verdict and all the figures in one line; for an error, its message.
std::string describe_row(const Outline& outline, const Comparison& row);

/// For an inconclusive row, why it is, and then the precision that was reached; otherwise empty.
std::string describe_precision(const Comparison& row);

/// The row's notes, without the one that describe_precision gives.
Lines other_notes(const Comparison& row);

/// What a row that was judged over layouts showed before that; empty for any other.
std::string describe_as_built(const Comparison& row);

std::string describe_schedule(const Comparison& row);

/// The message, the command and the last lines of its output.
Lines describe_failure(const Failure& failure, std::size_t most_output_lines);

/// One line for the function that leads an explanation.
std::string describe_suspect(const FunctionChange& change);

/// A heading, then an aligned line for each; empty if there are none.
Lines describe_functions(const Comparison& row);

/// What the row's list of functions holds, and what its counts cover.
std::string title_of_functions(const Comparison& row);

/// The function's changed lines, or else its hottest.
std::string describe_place(const FunctionChange& change);

/// Everything known about a row beyond describe_row: its failure, functions, notes and how to reproduce it.
Lines describe_evidence(const Comparison& row, std::size_t most_output_lines);

/// "baseline: 1a2b3c4d5e6f (merge base with main), GNU 12.2, Release"; empty if there is only the name.
std::string describe_variant(const VariantInfo& variant);

/// The variants of all benchmarks, each once.
Lines describe_variants(const Results& results);

/// The benchmarks' notes and interruptions, each once, with the benchmarks that it is about.
Lines describe_benchmark_notes(const Results& results);

/// "harness command, threshold 5%, seed 7, took 1.2 s".
std::string describe_settings(const BenchmarkRun& run);

/// Its name, and its direction if that is the unusual one.
std::string describe_metric(const Metric& metric);

std::string describe_mean(const Outline& outline, const GeometricMean& mean);
std::string describe_pgo(const PgoSummary& summary);

/// "file:line", or as much of it as is known.
std::string describe_place(const std::string& file, int line);

/// The run in a sentence: "Failed: 1 regressed, 9 unchanged."
std::string describe_outcome(const Outline& outline);

/// The parts that are not empty.
std::string join_parts(const Lines& parts, std::string_view separator);

/// The lines of printable text, without empty ones at the end.
Lines printable_lines(std::string_view bytes);

/// Indented lines with the command that failed and the end of its output.
std::string format_evidence(const Failure& failure);

}  // namespace tandem
