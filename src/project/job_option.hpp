#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.hpp"

namespace tandem {

/// How many values an option takes.
enum class Takes { nothing, one, many };

/// The values that a user gave for one option.
struct Given {
  std::vector<std::string> values;
  std::string spelling;  ///< The keyword or the flag, for messages.
  fs::path folder;       ///< Where relative paths start. Empty means the current folder.
};

/// One setting of a job: a CMake keyword, a flag of the driver, or both.
struct JobOption {
  std::string keyword;  ///< Empty if CMake does not have it.
  std::string flag;     ///< Empty if the command line does not have it.
  std::string help;
  Takes takes = Takes::nothing;
  std::string value_name;  ///< What help calls the value: "PERCENT".
  /// A CMake regular expression that refuses a bad value at configure time, and what it expects. May be
  /// empty.
  std::string pattern;
  std::string expected;
  /// Changes the job. Throws UsageError for a bad value.
  std::function<void(Job&, const Given&)> apply;
  /// The values that would give a job this setting: none for the default, and one empty one for a bare flag.
  std::function<std::vector<std::string>(const Job&)> print;
};

/// The table in job_options.cpp. Help, the reference, completion, the CMake keywords and reproduce lines are
/// all made from it.
std::span<const JobOption> job_options();

/// Options that a user gave, to be applied to a job later.
class JobSettings {
 public:
  void add(const JobOption& option, Given given) { given_.emplace_back(&option, std::move(given)); }

  /// Applies every option that has a good value, and then throws UsageError for the first that has not.
  void apply_to(Job& job) const;

  /// Applies only what changes the job's sides.
  void apply_to_sides(Job& job) const;

  /// The flags that give them again.
  std::vector<std::string> words() const;

  /// The same settings, with each value passed through the function.
  JobSettings rewritten(const std::function<std::string(const std::string&)>& rewrite) const;

  /// A job with nothing but these settings. Throws likewise.
  Job alone() const;

  /// Refuses a bad value now, before anything is built.
  void check() const { alone(); }

 private:
  std::vector<std::pair<const JobOption*, Given>> given_;
};

/// The flags that give `tandem compare` this job's settings.
std::vector<std::string> flags_of(const Job& job);

/// A job with every default, and a random seed.
Job new_job();

/// Throws UsageError if the job is pinned to a core that this process may not use.
void require_core(const Job& job);

}  // namespace tandem
