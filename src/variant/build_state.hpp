#pragma once

#include <string>

#include "variant/build.hpp"

namespace tandem {

/// The records in a variant's build folder that say how far it can be trusted.
class BuildState {
 public:
  explicit BuildState(const fs::path& build_dir) : folder_(build_dir / "tandem") {}

  bool configured_for(const fs::path& source_dir) const;

  bool configured_as(const std::string& identity) const;
  bool last_build_succeeded() const;
  bool last_build_was_cut_short() const;

  /// Whether the build's programs and libraries are as they were left. No build tool checks that.
  bool outputs_intact(const Build& build) const;

  void forget_configuration() const;
  void record_configuration(const fs::path& source_dir, const std::string& identity) const;
  void begin_build() const;
  /// Returns whether any output is new.
  bool end_build(const Build& build, bool succeeded) const;

  /// For an output that Tandem itself has rewritten.
  void accept_output(const fs::path& file) const;

  /// An installed package keeps the file times of its own build, so no build tool sees that it was upgraded.
  bool outside_inputs_intact() const;
  void record_outside_inputs(const std::set<fs::path>& files) const;

  /// Its programs were seen to need files that only the target `all` makes.
  bool needs_all() const;
  void record_need_for_all() const;

  /// True the first time that it is asked about this failure of the programs in this build.
  bool is_new_failure(const std::string& failure) const;

 private:
  fs::path checksum_file(const fs::path& output) const;

  fs::path folder_;
};

}  // namespace tandem
