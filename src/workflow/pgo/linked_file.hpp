#pragma once

#include <string>

#include "model/command.hpp"

namespace tandem {

/// A program or library in a build folder, which BOLT's forms of it replace in turn. A copy of each form is
/// kept.
class LinkedFile {
 public:
  enum class Form { linked, instrumented, bolted };

  /// If the file is none of BOLT's forms, then the linker has just written it, and it is saved.
  LinkedFile(fs::path build_dir, fs::path path, fs::path copies);

  const fs::path& path() const { return path_; }

  /// Relative to the build folder.
  std::string name() const;

  /// The name without slashes.
  std::string key() const;

  fs::path copy(Form form) const;
  bool holds(Form form) const;

  /// The file keeps its time, so that the build tool sees no reason to link anything again.
  void put(Form form) const;

 private:
  fs::path build_dir_;
  fs::path path_;
  fs::path copies_;
};

}  // namespace tandem
