#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "model/command.hpp"

namespace tandem {

/// A program or library in a build folder, which BOLT's forms of it replace in turn. A copy of each form is
/// kept.
class LinkedFile {
 public:
  enum class Form { linked, instrumented, bolted };

  /// If the file is none of BOLT's forms, then the linker has just written it, and it is saved.
  LinkedFile(fs::path build_dir, fs::path path);

  const fs::path& path() const { return path_; }

  /// Relative to the build folder.
  std::string name() const;

  /// The name without slashes.
  std::string key() const;

  fs::path copy(Form form) const;
  bool holds(Form form) const;

  /// Also replaces the copies that the build has made of it. The files keep their times, so that the build
  /// tool sees no reason to link anything again.
  void put(Form form) const;

 private:
  fs::path build_dir_;
  fs::path path_;
};

/// Where the forms are kept. It is inside the build folder, so that it never outlives that.
fs::path bolt_folder(const fs::path& build_dir);

/// Runs a link command of a build for BOLT. If it only repeats an earlier link, BOLT's file takes the place
/// of its output again. Returns false, and writes what the linker said to `errors`, if it fails.
bool link_for_bolt(const fs::path& build_dir, const std::vector<std::string>& command, std::ostream& errors);

}  // namespace tandem
