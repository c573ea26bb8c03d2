#include "workflow/smoke.hpp"

#include <fmt/core.h>

#include "harness/swift_output.hpp"
#include "process/system.hpp"
#include "schema/results_merge.hpp"
#include "text/shell.hpp"
#include "variant/libraries.hpp"

namespace tandem {
namespace {

fs::path result_table_path(const fs::path& folder, const std::string& level) {
  return folder / ("result_" + level);
}

Side smoke_side(const std::string& name, const fs::path& given, const std::string& level) {
  const fs::path folder = fs::absolute(given);
  const fs::path program = folder / "bin" / ("Benchmark_" + level + conventions().program_suffix);
  if (!find_program(program.generic_string())) {
    throw UsageError(fmt::format("{} has no program bin/Benchmark_{}; {}", given.generic_string(), level,
                                 fs::is_directory(folder / "bin")
                                     ? "build it, or choose levels with -O, -Osize and -Onone"
                                     : "name a benchmark build directory"));
  }
  require_writable(result_table_path(folder, level));
  Environment environment;
  for (const char* libraries : {"lib", "lib/swift/windows", "lib/swift/macos", "lib/swift/linux"}) {
    put_first_on_library_path(folder / libraries, environment);
  }
  return {.info = {.name = name, .command = quote_word(given.generic_string())},
          .command = {.argv = {program.generic_string()}, .environment = environment},
          .artifacts = {program}};
}

Job smoke_job(const SmokeRequest& request, const std::string& level) {
  Job job = new_job();
  job.name = level;
  job.sides = {smoke_side("old", request.old_dir, level), smoke_side("new", request.new_dir, level)};
  job.harness = {.name = "swift", .samples = request.samples};
  request.settings.apply_to(job);
  job.policy.false_alarm_rate /= static_cast<double>(request.levels.size());
  return job;
}

}  // namespace

Results run_smoke(Workshop& workshop, const SmokeRequest& request) {
  std::vector<Job> jobs;
  jobs.reserve(request.levels.size());
  for (const auto& level : request.levels) {
    jobs.push_back(smoke_job(request, level));
  }
  std::vector<Results> parts;
  for (const auto& job : jobs) {
    const Results& results = parts.emplace_back(workshop.measure(job));
    if (was_interrupted(results)) {
      break;
    }
    write_atomically(result_table_path(request.old_dir, job.name),
                     swift_result_table(results, WhichSide::old_side));
    write_atomically(result_table_path(request.new_dir, job.name),
                     swift_result_table(results, WhichSide::new_side));
  }
  return merge_results(std::move(parts), ExpectedShards::any);
}

}  // namespace tandem
