#pragma once

#include <memory>

#include "metrics/instrument.hpp"

namespace tandem {

/// CPU time, peak memory, page faults, context switches and migrations, and warnings about a pinned core.
std::unique_ptr<Instrument> make_usage_instrument(const Job& job);

/// Instructions, cycles, branch misses and cache misses, from the processor or else from Valgrind.
std::unique_ptr<Instrument> make_counter_instrument(const Job& job);

/// `file-size` and `code-size`.
std::unique_ptr<Instrument> make_size_instrument();

/// `gc-count` and `gc-time`, with the collections of each kind and cause in notes.
std::unique_ptr<Instrument> make_gc_instrument();

}  // namespace tandem
