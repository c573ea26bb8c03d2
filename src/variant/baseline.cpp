#include "variant/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/recipe.hpp"

namespace tandem {
namespace {

struct DefaultBranch {
  std::string name;
  std::vector<std::string> refs;  ///< The remote's and the local one, as far as they exist.
};

std::string fetch_history_command(const Git& git) {
  const auto remote = git.remote().value_or("origin");
  return fmt::format("git fetch {}{} {}", git.shallow() ? "--unshallow " : "", quote_word(remote),
                     quote_word(fmt::format("+refs/heads/*:refs/remotes/{}/*", remote)));
}

std::string fetch_commit_command(const Git& git, const std::string& what) {
  return fmt::format("git fetch {}{} {}", git.shallow() ? "--depth=1 " : "",
                     quote_word(git.remote().value_or("origin")), quote_word(what));
}

std::optional<DefaultBranch> find_default_branch(const Git& git) {
  const auto remote = git.remote();
  const auto tracking = fmt::format("refs/remotes/{}/", remote.value_or("origin"));
  const auto refs = git.list({"for-each-ref", "--format=%(refname)", "refs/heads", tracking});
  std::vector<std::string> names = {"main", "master", "trunk", "develop"};
  if (const auto head = git.ask({"symbolic-ref", "--quiet", tracking + "HEAD"});
      head && head->starts_with(tracking)) {
    names.insert(names.begin(), head->substr(tracking.size()));
  }
  if (const auto configured = git.ask({"config", "init.defaultBranch"})) {
    names.push_back(*configured);
  }
  if (!remote && refs.size() == 1 && refs[0].starts_with("refs/heads/")) {
    names.push_back(refs[0].substr(std::string_view("refs/heads/").size()));
  }
  for (const auto& name : names) {
    DefaultBranch branch{name, {}};
    std::ranges::copy_if(refs, std::back_inserter(branch.refs), [&](const std::string& ref) {
      return ref == tracking + name || ref == "refs/heads/" + name;
    });
    if (!branch.refs.empty()) {
      return branch;
    }
  }
  return std::nullopt;
}

Revision first_parent(const Git& git, const std::string& head, const std::string& reason) {
  const auto parents = git.parents(head);
  if (parents.empty()) {
    return {"", "HEAD is the first commit, and no tracked file is modified"};
  }
  if (!git.commit(parents[0])) {
    throw UsageError(fmt::format("the baseline is {} ({}), which this shallow clone lacks; run: {}",
                                 short_hash(parents[0]), reason, fetch_commit_command(git, parents[0])));
  }
  return {parents[0], reason};
}

Revision on_default_branch(const Git& git, const std::string& head, const std::string& branch,
                           bool as_if_clean) {
  auto modified = git.modified();
  for (const std::string& path : git.stale_submodules(modified)) {
    modified.erase(path);
  }
  if (modified.empty()) {
    return first_parent(git, head, fmt::format("HEAD~1, because no tracked file is modified on {}", branch));
  }
  if (as_if_clean) {
    return first_parent(
        git, head,
        fmt::format("HEAD~1, because only the project's own build modifies tracked files on {}", branch));
  }
  return {
      head,
      fmt::format("HEAD, because tracked files are modified on {}, such as {}", branch, *modified.begin()),
      modified};
}

Revision automatic_baseline(const Git& git, bool as_if_clean) {
  const auto head = git.commit("HEAD");
  if (!head) {
    return {"", "the repository has no commits"};
  }
  const auto checked_out = git.ask({"symbolic-ref", "--quiet", "HEAD"});
  const auto branch = find_default_branch(git);
  if (branch && checked_out == "refs/heads/" + branch->name) {
    return on_default_branch(git, *head, branch->name, as_if_clean);
  }
  if (branch) {
    // With both refs this is the newer merge base, so a stale local or remote branch does no harm.
    std::vector<std::string> query = {"merge-base", *head};
    query.insert(query.end(), branch->refs.begin(), branch->refs.end());
    if (const auto base = git.ask(query)) {
      // CI checks out the default branch by its hash.
      return base == head && !checked_out ? on_default_branch(git, *head, branch->name, as_if_clean)
                                          : Revision{*base, "the merge base with " + branch->name};
    }
  }
  // CI checks out a pull request as a merge into its target, often with no branch fetched at all.
  if (!checked_out && git.parents(*head).size() > 1) {
    return first_parent(git, *head, "the first parent of the merge commit that is checked out");
  }
  const auto problem = branch ? fmt::format("HEAD has no merge base with {} in this clone", branch->name)
                              : std::string("this clone has no default branch to compare with");
  throw UsageError(git.remote() ? fmt::format("{}; set TANDEM_BASELINE to a commit, or run: {}", problem,
                                              fetch_history_command(git))
                                : problem + "; set TANDEM_BASELINE to a commit");
}

}  // namespace

Revision named_revision(const Git& git, const std::string& ref, const std::string& what) {
  const auto remote = git.remote();
  auto commit = git.commit(ref);
  // A CI checkout has no local branches but its own.
  if (!commit && remote) {
    commit = git.commit(fmt::format("refs/remotes/{}/{}", *remote, ref));
  }
  if (commit) {
    return {*commit, fmt::format("{} is {}", what, ref)};
  }
  std::string advice = "check it with: git rev-parse " + quote_word(ref);
  if (remote) {
    const bool full_hash = ref.size() >= 40 && ref.find_first_not_of("0123456789abcdef") == std::string::npos;
    advice = "correct it, or run: " +
             (full_hash ? fetch_commit_command(git, ref) : fetch_history_command(git) + " --tags");
  }
  throw UsageError(fmt::format("{} is '{}', which is not a commit in {}{}; {}", what, ref,
                               git.shallow() ? "the shallow clone " : "", git.folder().generic_string(),
                               advice));
}

std::optional<fs::path> baseline_folder(const Project& project) {
  const fs::path setting = project.baseline;
  return setting.is_absolute() ? std::optional(fs::weakly_canonical(setting)) : std::nullopt;
}

Revision choose_baseline(const Project& project, const Git& git, bool as_if_clean) {
  const std::string ref(trimmed(project.baseline));
  // CI services give a hash of zeros as the previous commit of a new branch.
  const bool is_zeros = ref.size() >= 7 && ref.find_first_not_of('0') == std::string::npos;
  if (!ref.empty() && !is_zeros) {
    return named_revision(git, ref, "TANDEM_BASELINE");
  }
  Revision chosen = automatic_baseline(git, as_if_clean);
  chosen.reason += is_zeros ? "; TANDEM_BASELINE is all zeros, which names no commit, so it was ignored" : "";
  return chosen;
}

std::vector<std::string> accept_trailers(const Git& git, const std::string& since) {
  constexpr std::string_view key = "tandem-accept:";
  std::vector<std::string> patterns;
  // Any line counts, because a squash merge moves trailers out of the last paragraph.
  for (const auto& line : git.list({"log", "--format=%B", since + "..HEAD", "--"})) {
    const auto text = trimmed(line);
    if (lower_case(text).starts_with(key) && text.size() > key.size()) {
      patterns.emplace_back(trimmed(text.substr(key.size())));
    }
  }
  return patterns;
}

}  // namespace tandem
