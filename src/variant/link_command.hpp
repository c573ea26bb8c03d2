#pragma once

#include "variant/build.hpp"

namespace tandem {

/// The command with which a build links one target.
class LinkCommand {
 public:
  /// Reads it from the rules for Ninja or make. Throws Error, saying why it cannot be repeated.
  LinkCommand(const Project& project, const Build& build, const std::string& target, const fs::path& file);

  /// The compiler that drives the linker.
  const std::string& driver() const { return command_.argv.front(); }

  /// How many object files and archives it names.
  std::size_t input_count() const;

  /// It writes only `output`, without debug information, and has each of `paddings` that is not empty before
  /// the input of that place. Each is named after a symbol of its own, by which the linker is made to keep
  /// it.
  Command with(const fs::path& output, const std::vector<fs::path>& paddings) const;

 private:
  Command command_;
};

}  // namespace tandem
