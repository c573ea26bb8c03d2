#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// "unknown <kind> '<given>'; choose from: a, b, c", with the nearest names first.
std::string unknown_choice(std::string_view kind, std::string_view given, std::vector<std::string> known);

}  // namespace tandem
