#pragma once

namespace tandem {

/// Whether this system honours `Launch::guarded`.
bool guard_available();

}  // namespace tandem
