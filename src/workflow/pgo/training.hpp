#pragma once

#include <string>
#include <vector>

#include "pgo/toolchain.hpp"
#include "workflow/pgo/trainers.hpp"

namespace tandem {

enum class PgoPhase { instrument, train, collect, merge, optimize, bolt, install };

/// Turns an instrumented build into a profile. Everything passed in must outlive it.
class Training {
 public:
  Training(Workshop& workshop, const Plan& plan, const PgoSettings& settings, const Toolchain& toolchain,
           const Build& instrumented);

  /// Runs those of train, collect and merge, up to `last`, that have not yet run on these programs and
  /// inputs. Throws Error, and then leaves the previous profile as it was.
  void run_until(PgoPhase last);

  fs::path profile() const;

  /// Whether the profile is the one that these programs made, and nobody has replaced it since.
  bool profile_is_fresh() const;

 private:
  std::string inputs() const;
  fs::path stamp(PgoPhase phase) const;
  fs::path work(const char* kind, std::size_t trainer) const;
  void train(std::size_t trainer) const;
  void collect(std::size_t trainer) const;
  void merge() const;

  Workshop& workshop_;
  const PgoSettings& settings_;
  const Toolchain& toolchain_;
  const Build& instrumented_;
  /// Named after the profile's path, so that configurations that share an OUTPUT_DIR do not take each other's
  /// profile for their own.
  fs::path merge_stamp_;
  Trainers trainers_;
};

}  // namespace tandem
