#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workflow/pgo/settings.hpp"
#include "workflow/workshop.hpp"

namespace tandem {

/// The trainers of a variant, as they run in one of its builds. Everything passed in must outlive it.
class Trainers {
 public:
  /// How an instrumented program is told where to write its profile.
  using Redirection = std::function<Environment(const fs::path& folder)>;

  Trainers(Workshop& workshop, const Plan& plan, const PgoSettings& settings, const Build& build);

  const std::vector<Job>& jobs() const { return jobs_; }

  /// Changes with their commands, weights and input files, apart from those that are `ignored`.
  std::string inputs(const std::vector<fs::path>& ignored = {}) const;

  /// Runs a trainer's cases once, wherever it says, and brings the profiles to `destination`. Throws Error.
  void run(std::size_t trainer, const Redirection& redirect, const fs::path& destination) const;

  /// The same for programs that know where to write. Listing the cases runs the program too, so
  /// `after_listing` can discard what that wrote.
  void run(std::size_t trainer, const std::function<void()>& after_listing) const;

 private:
  Workshop& workshop_;
  const PgoSettings& settings_;
  std::vector<Job> jobs_;
};

/// What to check when a trainer that ran has left no profile.
inline constexpr const char* when_profiles_are_written =
    "A program writes its profile only when it returns from main or calls exit, not after _exit, quick_exit, "
    "exec or a signal. Also check that the disk has room, and that a COMMAND runs the targets in its DEPENDS "
    "and "
    "keeps their environment.";

/// Renames a file or a folder over another.
void replace_profile(const fs::path& fresh, const fs::path& profile);

}  // namespace tandem
