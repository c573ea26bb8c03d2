#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/fields.hpp"

namespace tandem {

/// One file of a plan: a call of a tandem_add_* function, with its generator expressions expanded. Reading a
/// keyword takes it out, so that one which nothing read, or read under a wrong name, is found by `finish`.
class PlanFile {
 public:
  /// Throws UsageError if it is missing, cut short or of another version.
  explicit PlanFile(const fs::path& path);

  std::string kind;
  std::string name;
  fs::path source_dir;  ///< Of the CMakeLists.txt that made the call.
  fs::path build_dir;

  std::vector<std::string> many(const std::string& keyword);
  std::optional<std::string> one(const std::string& keyword);
  std::string text(const std::string& keyword) { return one(keyword).value_or(""); }
  bool has(const std::string& keyword) { return !many(keyword).empty(); }

  /// For keywords that only the CMake modules act on.
  void ignore(std::initializer_list<const char*> keywords);

  /// Throws UsageError if a keyword is left.
  void finish() const;

 private:
  fs::path path_;
  Fields fields_;
};

}  // namespace tandem
