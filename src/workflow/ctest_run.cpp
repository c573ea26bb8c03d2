#include "workflow/ctest_run.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "process/file_lock.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "report/html.hpp"
#include "report/junit.hpp"
#include "schema/results_json.hpp"
#include "schema/results_merge.hpp"

namespace tandem {
namespace {

constexpr std::string_view run_prefix = "ctest-";

std::set<fs::path> subfolders(const fs::path& parent) {
  std::set<fs::path> folders;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(parent, missing)) {
    if (entry.is_directory()) {
      folders.insert(entry.path());
    }
  }
  return folders;
}

/// Nothing tells whether another ctest is still running, so the newest few stay, and for a day those that are
/// unfinished.
void remove_old_runs(const fs::path& parent) {
  constexpr std::size_t kept_runs = 3;
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const auto& folder : subfolders(parent)) {
    const auto changed = fs::last_write_time(folder);
    if (!fs::exists(folder / "unfinished") ||
        fs::file_time_type::clock::now() - changed > std::chrono::days(1)) {
      by_age.emplace(changed, folder);
    }
  }
  for (; by_age.size() > kept_runs; by_age.erase(by_age.begin())) {
    fs::remove_all(by_age.begin()->second);
  }
}

std::optional<Results> merge_tests(const fs::path& run_folder, const CtestCall& leave_out_printed = {}) {
  std::vector<Results> parts;
  for (const auto& test : subfolders(run_folder)) {
    if (fs::exists(test / "results.json")) {
      parts.push_back(read_results(test / "results.json"));
    }
  }
  std::erase_if(parts, [&](const Results& test) {
    const bool has_failed = std::ranges::any_of(test.comparisons, &Comparison::fails);
    return !was_interrupted(test) &&
           (leave_out_printed.shows_all || (leave_out_printed.shows_failures && has_failed));
  });
  if (parts.empty()) {
    return std::nullopt;
  }
  Results all = merge_results(std::move(parts), ExpectedShards::any);
  all.unfinished = fs::exists(run_folder / "unfinished");
  return all;
}

}  // namespace

CtestRun::CtestRun(const fs::path& build_dir)
    : tandem_dir_(fs::absolute(build_dir) / "tandem"),
      id_(fs::path(environment_variable("TANDEM_CTEST_RUN").value_or(std::to_string(parent_process_id())))
              .filename()
              .generic_string()),
      folder_(tandem_dir_ / "runs" / id_) {}

void CtestRun::join() const {
  const FileLock lock(file("results.lock"));
  if (fs::exists(folder_)) {
    return;
  }
  for (const char* name : {"results.json", "junit.xml", "report.html"}) {
    fs::remove(file(name));
  }
  remove_old_runs(folder_.parent_path());
  fs::create_directories(folder_);
}

void CtestRun::begin() const {
  fs::remove_all(folder_);
  join();
  write_atomically(folder_ / "unfinished", "");
}

void CtestRun::record(const std::string& place, Results results) const {
  const Uninterruptible finishing;
  results.run = std::string(run_prefix) + id_;
  const FileLock lock(file("results.lock"));
  write_atomically(folder_ / place / "results.json",
                   [&](std::ostream& out) { write_results_json(out, results); });
  write_atomically(folder_ / "unshown", "");
  write_atomically(folder_ / "unreported", "");
  // Merging at each doubling keeps a run's cost linear. CTest may stop at the first failure.
  const std::size_t records = read_bytes(folder_ / "records").value_or("").size() + 1;
  write_atomically(folder_ / "records", std::string(records, '.'));
  const bool has_failed = std::ranges::any_of(results.comparisons, &Comparison::fails);
  const bool is_first_failure = has_failed && fs::create_directory(folder_ / "failed");
  if (std::has_single_bit(records) || is_first_failure || is_interrupt_pending() ||
      !fs::exists(folder_ / "unfinished")) {
    publish(merge_tests(folder_).value_or(results));
  }
}

std::optional<Results> CtestRun::finish(bool ended) const {
  const FileLock lock(file("results.lock"));
  // A run that stops at a failed benchmark has said all that it was asked to.
  if (ended || fs::exists(folder_ / "failed")) {
    fs::remove(folder_ / "unfinished");
  }
  auto all = results();
  if (all) {
    publish(*all);
    write_atomically(file("report.html"), [&](std::ostream& out) { write_html(out, *all); });
  }
  return all;
}

void CtestRun::publish(const Results& results) const {
  write_atomically(file("results.json"), [&](std::ostream& out) { write_results_json(out, results); });
  write_atomically(file("junit.xml"), [&](std::ostream& out) { write_junit(out, results); });
}

std::optional<Results> CtestRun::results() const { return merge_tests(folder_); }

std::optional<Results> CtestRun::unprinted_results(const CtestCall& call) const {
  return merge_tests(folder_, call);
}

bool CtestRun::take_unshown() const { return fs::remove(folder_ / "unshown"); }

bool CtestRun::take_unreported() const { return fs::remove(folder_ / "unreported"); }

Results read_latest_results(const fs::path& file) {
  Results results = read_results(file);
  if (results.unfinished && results.run.starts_with(run_prefix)) {
    const auto id = fs::path(results.run.substr(run_prefix.size())).filename();
    return merge_tests(file.parent_path() / "runs" / id).value_or(results);
  }
  return results;
}

}  // namespace tandem
