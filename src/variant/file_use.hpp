#pragma once

#include <span>

#include "model/job.hpp"
#include "variant/targets.hpp"

namespace tandem {

/// Every folder in which a side could find one of the project's files.
std::vector<fs::path> folders_to_watch(const Project& project, std::span<const Build> builds);

/// Sorts the files that one side was seen to read by whose they are.
class FileUse {
 public:
  /// All arguments must outlive it.
  FileUse(const Project& project, const Program& program, const Job& job, std::span<const Build> builds,
          const std::vector<Conduct>& conduct, std::size_t side);

  /// The user's files that it read although its own differ, and that the user did not name.
  const std::set<fs::path>& leaked() const { return leaked_; }

  /// Whether it read its own, different copy of an input that the user named.
  bool missed_named_input() const { return missed_named_input_; }

  /// The user's files that any side has read, or read its own copy of.
  const std::set<fs::path>& used_by_any() const { return used_by_any_; }

  bool has_read(const fs::path& file) const { return conduct_[side_].read.contains(file); }

  /// Whether any side has read a file in git that the change touches.
  bool has_read_changed_source() const;

  /// Whether the declaration names the file, or a folder that holds it, as an input.
  bool is_named(const fs::path& users) const;

  /// The target of this side's build that makes the file; empty if there is none.
  std::string maker_of(const fs::path& own) const { return targets_ ? targets_->maker_of(own) : ""; }

  /// Likewise, but a program or library in the user's build may be a copy of a target's file.
  std::string maker_of_original(const fs::path& own, const fs::path& users) const;

  /// The files of the targets that were built for this side.
  std::set<fs::path> built_files() const;

  void report(Inspection& found) const;

 private:
  bool is_built_program(const fs::path& users) const;
  void sort_out(const fs::path& file);
  bool was_reached_otherwise(const fs::path& users) const;
  std::set<fs::path> changed_data() const;

  const Project& project_;
  const Job& job_;
  std::span<const Build> builds_;
  const std::vector<Conduct>& conduct_;
  std::size_t side_;
  const Build& build_;
  std::optional<Targets> targets_;
  std::vector<fs::path> named_;
  std::set<fs::path> used_by_any_;
  std::set<fs::path> leaked_;
  std::set<fs::path> shared_;    ///< As `leaked_`, but the user named them.
  std::set<fs::path> borrowed_;  ///< Files of the user's build that it read and has none of.
  std::set<fs::path> lent_;      ///< Likewise, among the user's sources.
  bool missed_named_input_ = false;
};

}  // namespace tandem
