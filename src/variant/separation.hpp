#pragma once

#include <exception>
#include <span>

#include "model/job.hpp"
#include "variant/build.hpp"

namespace tandem {

/// Not an Error: the sides have been given what they lacked, and the job must be made and measured again.
class SidesRearranged : public std::exception {};

/// Sees to it that each side of a declared benchmark runs with its own build products and the project's own
/// data. It learns what a program uses by watching its survey, and reports what it cannot keep apart.
class Separation {
 public:
  /// Chooses where each build's programs run. All arguments must outlive it.
  Separation(const Project& project, const Program& program, std::span<Build> builds);

  /// For the job that has been made from the builds. Its `inspect` throws SidesRearranged, and must not
  /// outlive this.
  Inspector inspector(const Job& job);

  /// Whether the build's recipe has changed since this was last asked, so that it must be built again.
  bool take_need_to_rebuild(std::size_t side) { return to_rebuild_.erase(side) > 0; }

 private:
  class Remedies;

  /// What has been done for one side. Each remedy is tried once, so that the surveys come to an end.
  struct Tried {
    bool own_folder = false;
    bool shared_folder = false;
    bool stays = false;  ///< In the shared folder, for the sake of a named input.
    bool second_look = false;
    bool afresh = false;
    int loans = 0;
    fs::path awaited;  ///< The file for which it has built `all`.
  };

  /// Returns whether that is new for any side.
  bool build_all_everywhere();

  const Project& project_;
  const Program& program_;
  std::span<Build> builds_;
  std::set<fs::path> leftovers_;  ///< In the user's build folder, from targets that are gone.
  std::set<std::size_t> to_rebuild_;
  std::vector<Tried> tried_;
};

}  // namespace tandem
