#pragma once

#include <string>
#include <vector>

#include "variant/settings.hpp"

namespace tandem {

/// How to configure a variant whose sources are in place.
class Configuration {
 public:
  /// `choices` are the entries that it takes from the user's cache.
  Configuration(const Project& project, const Build& build, const CMakeCache& choices);

  /// A folder that was configured with the same identity need not be configured again.
  const std::string& identity() const { return identity_; }

  /// Two variants with the same key can share a build folder. It leaves out where Tandem is installed.
  const std::string& key() const { return key_; }

  /// Writes the settings into the build folder, and returns CMake's arguments.
  std::vector<std::string> prepare(const Build& build) const;

 private:
  std::string script_;
  std::vector<std::string> generator_;
  std::string identity_;
  std::string key_;
};

}  // namespace tandem
