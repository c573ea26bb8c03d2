#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

struct FuzzTarget {
  std::string name;
  std::string seeds;  ///< A folder under tests/.
  std::function<void(std::string_view input)> parse;

  /// Returns whether the input was accepted. Refusing it with an Error is fine; any other exception, such as
  /// the one for a broken promise, is a finding.
  bool run(std::string_view input) const;
};

std::vector<FuzzTarget> fuzz_targets();

}  // namespace tandem
