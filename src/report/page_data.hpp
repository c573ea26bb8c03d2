#pragma once

#include <string>

#include "report/outline.hpp"

namespace tandem {

/// The JSON that the HTML report's script lays out and plots, safe inside a script element. Every word and
/// figure is made here, as for the other reports. assets/page.d.ts describes it.
std::string page_data(const Outline& outline);

}  // namespace tandem
