#pragma once

#include <string>
#include <vector>

#include "variant/build.hpp"

// A commit's build is configured, generated and linked from nothing, but it borrows object files from the
// cached builds of other commits. See borrowing.hpp for which.

namespace tandem {

/// The two folders of the store that hold all of a commit's build.
struct BuildHome {
  fs::path sources;
  fs::path build;

  /// The text with the other's folders in place of these.
  std::string moved_to(const BuildHome& other, std::string text) const;
  bool is_mentioned_in(std::string_view text) const;
};

/// Whether the variant borrows and lends at all.
bool shares_objects(const Recipe& recipe);

/// The program in a build folder that its compilers are started through.
fs::path compile_launcher(const fs::path& build_dir);

/// Readies the build to lend, and to borrow from the latest builds that were configured as `identity` says
/// but for their commit. Returns whether it has any lender.
bool join_lenders(const Project& project, const Build& build, const fs::path& folder,
                  const std::string& identity);

/// From now on the build borrows nothing.
void dismiss_lenders(const Build& build);

/// The build may hold half an object file, so it never lends again.
void stop_lending(const Build& build);

struct Lenders {
  BuildHome own;
  std::vector<BuildHome> others;
};

Lenders read_lenders(const fs::path& build_dir);

}  // namespace tandem
