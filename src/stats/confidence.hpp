#pragma once

#include <span>

namespace tandem {

// A multiplier times a standard error is the half-width of a two-sided interval that misses the truth with
// probability `level`. It is infinite where `count` values bound nothing.

/// Valid however often it is looked at: the Gaussian-mixture t sequence of Wang and Ramdas
/// (arXiv 2310.03722), which assumes independent normal values.
double sequence_multiplier(int count, double level);

/// Student's t, valid for one look at a number of values that was fixed beforehand.
double fixed_multiplier(int count, double level);

/// Evidence that the values tend to lie above `bound`: the wealth of a gambler who starts with 1 and bets on
/// each excess, clipped to ±`scale`. If the values are symmetric about anything up to `bound`, whatever their
/// tails, ties or drifting spread, it ever reaches 1/a with probability at most a (Ville's inequality).
double evidence_above(std::span<const double> values, double bound, double scale);

}  // namespace tandem
