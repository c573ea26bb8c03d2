#include "workflow/ctest_run.hpp"

#include <set>

#include "process/files.hpp"
#include "process/lineage.hpp"
#include "process/signals.hpp"
#include "report/junit.hpp"
#include "schema/results_json.hpp"
#include "schema/results_merge.hpp"

namespace tandem {
namespace {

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

}  // namespace

CtestRun::CtestRun(const fs::path& build_dir)
    : tandem_dir_(fs::absolute(build_dir) / "tandem"),
      id_(ancestor_identity("ctest")),
      folder_(tandem_dir_ / "runs" / id_) {}

void CtestRun::join() const {
  const FileLock lock(file("results.lock"));
  if (fs::exists(folder_)) {
    return;
  }
  for (const char* name : {"results.json", "junit.xml", "report.html"}) {
    fs::remove(file(name));
  }
  for (const auto& other : subfolders(folder_.parent_path())) {
    if (!is_still_running(other.filename())) {
      fs::remove_all(other);
    }
  }
  fs::create_directories(folder_);
}

void CtestRun::restart() const {
  fs::remove_all(folder_);
  join();
}

fs::path CtestRun::record(const std::string& place, Results results) const {
  const Uninterruptible finishing;
  results.run = "ctest-" + id_;
  const FileLock lock(file("results.lock"));
  write_atomically(folder_ / place / "results.json",
                   [&](std::ostream& out) { write_results_json(out, results); });
  const auto all = this->results().value_or(results);
  write_atomically(file("results.json"), [&](std::ostream& out) { write_results_json(out, all); });
  write_atomically(file("junit.xml"), [&](std::ostream& out) { write_junit(out, all); });
  write_atomically(folder_ / "unshown", "");
  return folder_ / place;
}

std::optional<Results> CtestRun::results() const {
  std::vector<Results> parts;
  for (const auto& test : subfolders(folder_)) {
    if (fs::exists(test / "results.json")) {
      parts.push_back(read_results(test / "results.json"));
    }
  }
  return parts.empty() ? std::nullopt : std::optional(merge_results(std::move(parts), ExpectedShards::any));
}

bool CtestRun::take_unshown() const { return fs::remove(folder_ / "unshown"); }

}  // namespace tandem
