#include "workflow/scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "project/job_option.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

CompareRequest with_value(CompareRequest request, const std::string& mark, const std::string& value,
                          bool& is_used) {
  const auto fill = [&](std::string text) {
    for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + value.size())) {
      text.replace(at, mark.size(), value);
      is_used = true;
    }
    return text;
  };
  std::ranges::transform(request.operands, request.operands.begin(), fill);
  request.settings = request.settings.rewritten(fill);
  return request;
}

/// A name that holds a parameter differs between the points, and the first one's stands.
void add_point(Results& all, Results point, const std::string& label) {
  const bool is_first = all.benchmarks.empty();
  if (is_first) {
    all = point;
    all.comparisons.clear();
  }
  for (std::size_t index = 0; index < std::min(all.benchmarks.size(), point.benchmarks.size()); ++index) {
    BenchmarkRun& run = all.benchmarks[index];
    const BenchmarkRun& own = point.benchmarks[index];
    run.view = View::scan;
    run.spent += is_first ? Seconds(0) : own.spent;
    run.interrupted |= own.interrupted;
    for (const std::string& note : own.notes) {
      note_once(run.notes, note);
    }
    for (Comparison row : point.comparisons) {
      if (row.benchmark == own.name && (row.gated || row.case_name != whole_program)) {
        row.case_name = row.case_name == own.name ? label : row.case_name + " " + label;
        row.benchmark = run.name;
        row.at = label;
        all.comparisons.push_back(std::move(row));
      }
    }
  }
}

}  // namespace

Scan::Scan(const std::vector<std::string>& parameters, const CompareRequest& request)
    : points_{{"", request}} {
  for (const std::string& written : parameters) {
    add_parameter(written);
  }
}

void Scan::add_parameter(const std::string& written) {
  static const Regex form(R"((?s)^(\w+)=(.+)$)");
  const auto parts = form.captures(written);
  const auto values = parts ? split_csv((*parts)[2], ',') : std::vector<std::string>();
  if (!parts || std::set(values.begin(), values.end()).size() < values.size()) {
    throw UsageError(fmt::format("--parameter takes a name and different values, as in N=1,2,4, not '{}'",
                                 excerpt(written)));
  }
  if (points_.size() * values.size() > most_scan_points) {
    throw UsageError(fmt::format(
        "--parameter asks for more than the limit of {} comparisons; give fewer values", most_scan_points));
  }
  const std::string name((*parts)[1]);
  bool is_used = false;
  std::vector<Point> points;
  for (const Point& point : points_) {
    for (const std::string& value : values) {
      points.push_back({fmt::format("{}{}{}={}", point.label, point.label.empty() ? "" : " ", name, value),
                        with_value(point.request, "{" + name + "}", value, is_used)});
    }
  }
  if (!is_used) {
    throw UsageError(fmt::format(
        "nothing uses the parameter {0}; write {{{0}}} in a command line, or in an option such as --args",
        name));
  }
  points_ = std::move(points);
}

Results Scan::run(const std::function<Results(const CompareRequest&)>& compare) const {
  Results all;
  for (Point point : points_) {
    point.request.share_of_alarms /= static_cast<double>(points_.size());
    try {
      add_point(all, compare(point.request), point.label);
    } catch (const Interrupted&) {
      if (all.benchmarks.empty()) {
        throw;
      }
      all.benchmarks.front().interrupted = true;
    }
    if (was_interrupted(all)) {
      break;
    }
  }
  return all;
}

Job Scan::as_sides() const {
  if (points_.size() < 2) {
    throw UsageError(
        "one command line needs a --parameter with two values or more; or else give two command lines");
  }
  const auto job_at = [](Point point) {
    point.request.operands.push_back(point.request.operands.front());
    Job job = job_to_compare(point.request);
    job.sides.front().info.name = point.label;
    return job;
  };
  Job job = job_at(points_.front());
  std::vector<Side> sides;
  for (const Point& point : points_) {
    Job own = job_at(point);
    sides.push_back(own.sides.front());
    if (sides.back().steps.setup != sides.front().steps.setup) {
      throw UsageError(
          "the values of one command are measured in turns, so the --setup of one could undo that of "
          "another; use --prepare, or a --setup that serves every value");
    }
    own.sides = job.sides;
    own.name = job.name;
    own.policy.seed = job.policy.seed;
    if (flags_of(own) != flags_of(job)) {
      throw UsageError(
          "the values of one command are its sides, and all sides share options such as --filter; move the "
          "parameter into the command line, or give two command lines");
    }
  }
  job.sides = std::move(sides);
  job.view = View::ranking;
  return job;
}

}  // namespace tandem
