#include "variant/probe.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "text/strings.hpp"
#include "variant/cmake.hpp"
#include "variant/cmake_code.hpp"
#include "variant/configuration.hpp"
#include "variant/defaults.hpp"
#include "variant/own_sources.hpp"
#include "variant/paths.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

constexpr int most_probes = 8;

/// CMake keeps these descriptions unless the project's code declares the entry.
bool is_surely_given(const std::string& name, const CacheEntry& entry) {
  return entry.type == "UNINITIALIZED" || entry.help.starts_with("No help") ||
         name.starts_with("FETCHCONTENT_") ||
         (name == "CMAKE_BUILD_TYPE" && entry.help.ends_with("MinSizeRel ..."));
}

bool is_on(const std::string& value) {
  const auto word = lower_case(value);
  return word == "on" || word == "1" || word == "true" || word == "yes" || word == "y";
}

/// Switches decide what else a project computes, and its own values decide flags and paths.
int turn_of(const std::string& name, const CacheEntry& entry) {
  if (entry.type == "BOOL" || names_the_toolchain(name) || name == "CMAKE_BUILD_TYPE") {
    return 0;
  }
  return entry.type == "STRING" && !contains(name, "FLAGS") ? 1 : 2;
}

std::set<std::string_view> words_of(std::string_view text) {
  const auto words = split_blanks(text);
  return {words.begin(), words.end()};
}

/// A project that adds to flags in the cache adds them again each time that CMake runs.
bool is_same_value(const std::string& name, const std::string& first, const std::string& second) {
  return contains(name, "FLAGS") ? words_of(first) == words_of(second) : first == second;
}

/// The user's part of flags that the project may have added to.
std::string without_words(const std::string& flags, const std::string& added) {
  const auto dropped = words_of(added);
  std::string rest;
  for (const auto word : split_blanks(flags)) {
    rest += dropped.contains(word) ? "" : fmt::format("{}{}", rest.empty() ? "" : " ", word);
  }
  return rest;
}

class Probe {
 public:
  explicit Probe(const Project& project)
      : project_(project),
        users_(forwardable_settings(project, {})),
        build_(unbuilt_variant(project, {.name = "a copy of the working tree"})) {
    use_copy(project, project.source_dir, "probe " + project.build_dir.generic_string(), build_);
    const fs::path folder = project.tandem_dir() / "probe";
    build_.build_dir = build_dir_in(folder, project, build_);
    if (build_.build_dir != folder) {
      link_sources(project, build_, folder);
    }
    build_.log = probe_log(project);
    write_atomically(build_.log, "");
    guess();
  }

  std::optional<CMakeCache> run() {
    const LoansRecalled recalled(build_);
    for (int probes = 0; probes < most_probes; ++probes) {
      const bool succeeded = configure();
      if (!give_more(succeeded)) {
        return succeeded ? std::optional(given_) : std::nullopt;
      }
    }
    return std::nullopt;
  }

 private:
  /// Saves probes, and keeps them from fetching what the user has switched off.
  void guess() {
    const Defaults declared = declared_defaults(cmake_code_in(build_.copied_from));
    const bool has_toolchain_file = users_.contains("CMAKE_TOOLCHAIN_FILE");
    for (const auto& [name, entry] : users_) {
      const auto literal = declared.find(name);
      const bool is_literal = literal != declared.end() && !contains(literal->second, "$");
      const bool is_tool = names_the_toolchain(name) && literal == declared.end() &&
                           !(has_toolchain_file && name.ends_with("_COMPILER"));
      const bool is_switched =
          entry.type == "BOOL" && is_literal && is_on(literal->second) != is_on(entry.value);
      if (is_surely_given(name, entry) || is_tool || is_switched) {
        given_[name] = entry;
      }
    }
  }

  bool configure() {
    CMakeCache seeds = given_;
    // What the user's build has learnt about the compiler need not be tried again.
    for (const auto& [name, entry] : read_cmake_cache(project_.build_dir)) {
      if (entry.type == "INTERNAL" && (entry.help.starts_with("Have ") || entry.help.starts_with("Test "))) {
        seeds[name] = entry;
      }
    }
    fs::remove(build_.build_dir / "CMakeCache.txt");
    try {
      run_cmake(project_, build_, "configure", Configuration(project_, build_, seeds).prepare(build_));
      return true;
    } catch (const BuildError& error) {
      return !copy_what_is_missing(project_, build_, error.what()).empty() && configure();
    }
  }

  std::string as_users(std::string value) const {
    value = move_mentions(value, build_.build_dir, project_.build_dir);
    // The folders around the copy stand for those around the sources.
    fs::path users = build_.copied_from;
    for (fs::path own = build_.source_root; is_inside(own, build_.sources_folder);
         own = own.parent_path(), users = users.parent_path()) {
      value = move_mentions(value, own, users);
    }
    return value;
  }

  /// Gives the first kind of entries that came out otherwise than the user's. Returns whether to probe again.
  bool give_more(bool succeeded) {
    const CMakeCache computed = read_cmake_cache(build_.build_dir);
    std::map<int, CMakeCache> by_turn;
    CMakeCache unknown;
    for (const auto& [name, entry] : users_) {
      const auto given = given_.find(name);
      const auto found = computed.find(name);
      if (given != given_.end() && given->second.value == entry.value) {
        continue;
      }
      if (found == computed.end()) {
        unknown[name] = entry;
      } else if (const auto value = as_users(found->second.value); !is_same_value(name, value, entry.value)) {
        CacheEntry& next = by_turn[turn_of(name, entry)][name] = entry;
        if (given == given_.end() && contains(name, "FLAGS") && contains(entry.value, trimmed(value))) {
          next.value = without_words(entry.value, value);
        }
      }
    }
    for (const auto& [name, entry] : by_turn.empty() ? unknown : by_turn.begin()->second) {
      given_[name] = entry;
    }
    return !by_turn.empty() || (!succeeded && !unknown.empty());
  }

  const Project& project_;
  CMakeCache users_;
  Build build_;
  CMakeCache given_;
};

std::string inputs_of(const Project& project, const fs::path& root,
                      const std::vector<std::string>& steering) {
  std::string text;
  for (const auto& [name, entry] : forwardable_settings(project, {})) {
    text += fmt::format("{}={} {}\n", name, entry.value, entry.help);
  }
  for (const auto& file : steering) {
    text += fmt::format("{} {}\n", file, stamp_of(root / file));
  }
  return digest(text);
}

}  // namespace

fs::path probe_log(const Project& project) { return project.tandem_dir() / "probe.log"; }

std::optional<std::map<std::string, std::string>> find_given_settings(
    const Project& project, const fs::path& root, const std::vector<std::string>& steering) {
  const auto answers = project.tandem_dir() / "probed";
  const auto lock = lock_folder(answers);
  const auto file = answers / inputs_of(project, root, steering);
  std::vector<std::string> answer = read_list(file);
  std::error_code missing;
  // A failure may have been the network's, but the other benchmarks of a run should not each try again.
  if (answer.empty() &&
      fs::last_write_time(file, missing) < fs::file_time_type::clock::now() - std::chrono::minutes(5)) {
    for (const auto& [name, entry] : Probe(project).run().value_or(CMakeCache())) {
      answer.insert(answer.end(), {name, entry.value});
    }
    write_list(file, answer);
  }
  std::map<std::string, std::string> given;
  for (std::size_t at = 0; at + 1 < answer.size(); at += 2) {
    given[answer[at]] = answer[at + 1];
  }
  return given.empty() ? std::nullopt : std::optional(given);
}

}  // namespace tandem
