#include "variant/bisection.hpp"

#include <algorithm>
#include <set>

#include "text/strings.hpp"

namespace tandem {
namespace {

/// The tip and its ancestors within the history, each after its parents, leaving out those in `seen`, to
/// which they are added.
std::vector<std::string> new_ancestors(const History& history, const std::string& tip,
                                       std::set<std::string>& seen) {
  std::vector<std::string> order;
  for (std::vector<std::pair<std::string, bool>> pending = {{tip, false}}; !pending.empty();) {
    const auto [commit, parents_done] = pending.back();
    pending.pop_back();
    if (parents_done) {
      order.push_back(commit);
    } else if (history.contains(commit) && seen.insert(commit).second) {
      pending.emplace_back(commit, true);
      const auto& parents = history.at(commit);
      std::for_each(parents.rbegin(), parents.rend(),
                    [&](const auto& parent) { pending.emplace_back(parent, false); });
    }
  }
  return order;
}

std::set<std::string> descendants(const History& history, const std::string& root, const std::string& tip) {
  std::set<std::string> seen;
  std::set<std::string> found = {root};
  for (const auto& commit : new_ancestors(history, tip, seen)) {
    if (std::ranges::any_of(history.at(commit), [&](const auto& parent) { return found.contains(parent); })) {
      found.insert(commit);
    }
  }
  return found;
}

}  // namespace

History read_history(const Git& git, const std::string& good, const std::string& bad) {
  History history;
  for (const auto& line : git.list({"rev-list", "--parents", bad, "^" + good, "--"})) {
    const auto hashes = split_blanks(line);
    history[std::string(hashes.front())] = std::vector<std::string>(hashes.begin() + 1, hashes.end());
  }
  return history;
}

Suspects bisect(const History& history, const std::string& good, const std::string& bad,
                const std::function<Finding(const std::string& commit)>& test) {
  const auto after_good = descendants(history, good, bad);
  std::set<std::string> cleared;
  std::set<std::string> tested = {bad};
  for (auto first_bad = bad;;) {
    auto seen = cleared;
    auto suspects = new_ancestors(history, first_bad, seen);
    auto open = suspects;
    std::erase_if(open, [&](const auto& commit) { return tested.contains(commit); });
    if (open.empty()) {
      const auto& parents = history.at(suspects.front());
      return {parents.empty() ? good : parents.front(), std::move(suspects)};
    }
    // A branch that forked before the good commit may be slow for reasons that were fixed since, so it is
    // last.
    if (std::ranges::any_of(open, [&](const auto& commit) { return after_good.contains(commit); })) {
      std::erase_if(open, [&](const auto& commit) { return !after_good.contains(commit); });
    }
    const auto& middle = open[open.size() / 2];
    tested.insert(middle);
    if (const auto finding = test(middle); finding == Finding::bad) {
      first_bad = middle;
    } else if (finding == Finding::good) {
      new_ancestors(history, middle, cleared);
    }
  }
}

}  // namespace tandem
