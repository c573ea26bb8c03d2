#include "variant/bisection.hpp"

#include <algorithm>
#include <set>

#include "text/strings.hpp"

namespace tandem {
namespace {

class Bisection {
 public:
  Bisection(const History& history, const std::string& good,
            const std::function<Finding(const std::string&)>& test)
      : history_(history), test_(test), findings_{{good, Finding::good}} {
    std::multimap<std::string, std::string> children;
    for (const auto& [commit, parents] : history) {
      for (const auto& parent : parents) {
        children.emplace(parent, commit);
      }
    }
    for (std::vector<std::string> pending = {good}; !pending.empty();) {
      const auto commit = pending.back();
      pending.pop_back();
      if (after_good_.insert(commit).second) {
        const auto [first, last] = children.equal_range(commit);
        std::transform(first, last, std::back_inserter(pending),
                       [](const auto& entry) { return entry.second; });
      }
    }
  }

  Suspects search_from(const std::string& bad) {
    findings_[bad] = Finding::bad;
    auto suspects = search_line(line_to(bad));
    const auto& parents = history_.at(suspects.commits.back());
    for (const auto& parent : parents) {
      if (suspects.commits.size() == 1 && history_.contains(parent) && finding(parent) == Finding::bad) {
        return search_from(parent);
      }
    }
    return suspects;
  }

 private:
  Finding finding(const std::string& commit) {
    const auto known = findings_.find(commit);
    return known != findings_.end() ? known->second : findings_[commit] = test_(commit);
  }

  /// From a commit that is taken to be good, oldest first. It keeps to descendants of the good commit where
  /// it can, because an older branch may be slow for reasons that were fixed since.
  std::vector<std::string> line_to(const std::string& bad) const {
    std::vector<std::string> line = {bad};
    while (history_.contains(line.back()) && !history_.at(line.back()).empty()) {
      if (const auto known = findings_.find(line.back());
          known != findings_.end() && known->second == Finding::good) {
        break;
      }
      const auto& parents = history_.at(line.back());
      const auto descendant =
          std::ranges::find_if(parents, [&](const auto& parent) { return after_good_.contains(parent); });
      line.push_back(descendant == parents.end() ? parents.front() : *descendant);
    }
    std::ranges::reverse(line);
    return line;
  }

  Suspects search_line(const std::vector<std::string>& line) {
    std::size_t good = 0;
    std::size_t bad = line.size() - 1;
    std::vector<std::size_t> open;
    for (std::size_t index = 1; index < bad; ++index) {
      open.push_back(index);
    }
    while (!open.empty()) {
      const auto middle = open[open.size() / 2];
      const auto found = finding(line[middle]);
      good = found == Finding::good ? middle : good;
      bad = found == Finding::bad ? middle : bad;
      std::erase_if(open, [&](std::size_t index) { return index == middle || index < good || index > bad; });
    }
    const auto first = static_cast<std::ptrdiff_t>(std::min(good + 1, bad));
    return {line[good], {line.begin() + first, line.begin() + static_cast<std::ptrdiff_t>(bad) + 1}};
  }

  const History& history_;
  const std::function<Finding(const std::string&)>& test_;
  std::map<std::string, Finding> findings_;
  std::set<std::string> after_good_;  ///< The good commit and its descendants.
};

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
  return Bisection(history, good, test).search_from(bad);
}

}  // namespace tandem
