#pragma once

#include <functional>
#include <string>
#include <vector>

#include "variant/build.hpp"

namespace tandem {

/// Configures and builds a variant's own sources in a folder of their own, and completes the build's fields.
/// An interrupted, damaged or stale folder is started afresh. `should_stop` is asked after configuring and
/// after building; returns false if it said so.
bool build_in_own_folder(const Project& project, const std::vector<std::string>& targets, Build& build,
                         const Announce& announce = {}, const std::function<bool()>& should_stop = {});

}  // namespace tandem
