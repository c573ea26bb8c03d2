#include "launch/blame.hpp"

#include <algorithm>

#include "launch/budget.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The failure did not repeat in smaller launches. Harnesses print each case as it ends, in the order asked
/// for, so the culprit follows the last case printed; if none was printed, any of them could be it.
void blame_unfinished(Outcome& outcome, std::span<const std::string> all, const Failure& failure) {
  const auto last_printed = std::find_if(all.rbegin(), all.rend(), [&](const std::string& selector) {
    return contains(failure.output, "\n" + selector + " ");
  });
  if (last_printed != all.rend() && last_printed != all.rbegin()) {
    outcome.failures[*last_printed.base()] = failure;
    return;
  }
  const bool prints_cases = contains(outcome.last_launch.output, "\n" + all.back() + " ");
  for (const auto& selector : all.first(prints_cases && last_printed == all.rend() ? 1 : all.size())) {
    outcome.failures[selector] = failure;
  }
}

}  // namespace

void launch_and_blame(Outcome& outcome, std::span<const std::string> selectors, const TryLaunch& try_launch) {
  const auto failure = try_launch(selectors);
  if (!failure) {
    return;
  }
  constexpr std::size_t parts = 8;
  const std::size_t failures_before = outcome.failures.size() + outcome.crashes_explained;
  const std::size_t size = (selectors.size() + parts - 1) / parts;
  const auto blame_if_none_failed = [&] {
    if (outcome.failures.size() + outcome.crashes_explained == failures_before) {
      blame_unfinished(outcome, selectors, *failure);
    }
  };
  try {
    for (std::size_t from = 0; from < selectors.size(); from += size) {
      launch_and_blame(outcome, selectors.subspan(from, std::min(size, selectors.size() - from)), try_launch);
    }
  } catch (const OutOfTime&) {
    blame_if_none_failed();
    throw;
  }
  blame_if_none_failed();
}

}  // namespace tandem
