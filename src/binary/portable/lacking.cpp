// How the systems other than Linux answer for the tools that need its headers.
#include "binary/change/change.hpp"
#include "binary/for_bolt.hpp"
#include "model/error.hpp"

namespace tandem {

Change find_change(std::span<const fs::path> /*old_files*/, std::span<const fs::path> /*new_files*/) {
  return {.unaccounted = "the survey of a change needs Linux"};
}

std::set<std::string> functions_with_labels(const fs::path& /*file*/) { throw Error("BOLT needs Linux"); }

void restore_stack_header(const fs::path& /*original*/, const fs::path& /*rewritten*/) {
  throw Error("BOLT needs Linux");
}

}  // namespace tandem
