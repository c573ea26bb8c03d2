#pragma once

#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

enum class ProfileUse : char { applied = 'A', stale = 'S', untrained = 'U' };

struct FunctionUse {
  /// The linker symbol. A static function's has its source's name before it: "a.cpp:_ZL1fv".
  std::string key;
  ProfileUse use = ProfileUse::untrained;
};

/// What the compiler said it did with the profile while it made one object. It is kept beside the object,
/// so that the proof also covers objects that a later build has no need to remake.
struct Evidence {
  fs::path source;
  std::vector<FunctionUse> functions;
};

/// From GCC's -fdump-ipa-profile. `profiled` tells whether the profile had a file for this object.
Evidence read_gcc_evidence(const fs::path& source, const fs::path& dump, bool profiled);

/// From what Clang printed with -pgo-view-raw-counts and -pgo-warn-missing-function.
Evidence read_clang_evidence(const fs::path& source, const fs::path& printed);

void save_evidence(const Evidence& evidence, const fs::path& object);

std::vector<fs::path> evidence_files(const fs::path& tree);

/// For every object in the tree whose source has not changed since it was made.
std::vector<Evidence> load_evidence(const fs::path& tree);

/// Removes every object that was made with a profile, and its dumps, so that the next build remakes it.
/// Compilers leave the profile out of their dependency files.
void discard_profiled_objects(const fs::path& tree);

}  // namespace tandem
