#include "variant/side.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "binary/code.hpp"
#include "binary/needs.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"
#include "variant/counterparts.hpp"
#include "variant/git.hpp"
#include "variant/libraries.hpp"
#include "variant/paths.hpp"
#include "variant/targets.hpp"

namespace tandem {
namespace {

/// A command as the user's build would run it. Its first word may be relative to the declaring folder.
std::vector<std::string> as_declared(const Program& program, std::vector<std::string> words) {
  if (!words.empty() && (names_a_folder(words[0]) || !find_program(words[0]))) {
    std::error_code ignored;
    if (const auto local = program.source_dir / words[0]; fs::is_regular_file(local, ignored)) {
      words[0] = local.lexically_normal().generic_string();
    }
  }
  return words;
}

/// Builds one side from the user's view of the program.
class SideMaker {
 public:
  SideMaker(const Project& project, const Program& program, const Build& build)
      : project_(project), program_(program), build_(build), user_(user_targets(project)) {}

  Side make(bool on_device) {
    side_.info = build_.info;
    side_.absent = build_.source_dir.empty();
    on_device_ = on_device;
    auto& command = side_.command;
    const auto own_folder =
        build_.in_own_folder ? own_counterpart(project_, build_, program_.directory) : std::nullopt;
    command.directory = own_folder && fs::is_directory(*own_folder) ? *own_folder : program_.directory;
    if (const auto& name = program_.target; !name.empty()) {
      const auto target = build_.targets.find(name);
      side_.absent = target == build_.targets.end();
      command.argv.push_back(side_.absent ? name : target->second.file.generic_string());
      add_target(name);
    }
    for (const auto& word : as_declared(program_, program_.command)) {
      command.argv.push_back(side_.absent ? word : own_program(word));
    }
    for (const auto& name : program_.depends) {
      add_target(name);
    }
    side_.launcher = build_.recipe.launcher.empty() ? program_.launcher : build_.recipe.launcher;
    for (auto& word : side_.launcher) {
      word = with_own_targets(word);
    }
    for (const auto& word : program_.args) {
      command.argv.push_back(with_shared_input(with_own_targets(word)));
    }
    for (const auto step : all_steps) {
      for (const auto& word : as_declared(program_, program_.steps.*step)) {
        (side_.steps.*step).push_back(with_shared_input(with_own_targets(word)));
      }
    }
    side_.input = program_.input;
    for (const auto& assignment : program_.environment) {
      add_to_environment({with_shared_input(with_own_targets(assignment))}, command.environment);
    }
    for (const auto& [name, value] : build_.recipe.environment) {
      command.environment[name] = value;
    }
    if (!side_.absent && !on_device) {
      bind_libraries(build_, side_);
    }
    side_.info.command = side_.absent ? "" : to_shell(side_.full_command());
    return side_;
  }

 private:
  void add_artifact(const fs::path& file) {
    // A library that is linked only under some condition is listed, and may not have been built.
    if (fs::is_regular_file(file) && std::ranges::count(side_.artifacts, file) == 0) {
      side_.artifacts.push_back(file);
    }
  }

  void add_target(const std::string& name) {
    if (const auto target = build_.targets.find(name); target != build_.targets.end()) {
      add_artifact(target->second.file);
      for (const auto& library : target->second.libraries) {
        add_artifact(library);
      }
    }
  }

  /// The variant's copy of a file of the user's build, if one of DEPENDS makes it.
  std::optional<fs::path> own_target_file(const fs::path& users_file) {
    for (const auto& name : program_.depends) {
      if (const auto users = user_.find(user_.real_name(name)); users && users->file == users_file) {
        const auto own = build_.targets.find(name);
        side_.absent = side_.absent || own == build_.targets.end();
        return side_.absent ? users_file : own->second.file;
      }
    }
    return std::nullopt;
  }

  std::string with_own_targets(std::string word) {
    for (const auto& name : program_.depends) {
      const auto users = user_.find(user_.real_name(name)).value_or(BuiltTarget()).file;
      word = redirect_mentions(word, users, [&](const std::string&) {
        const auto own = own_target_file(users);
        return own ? std::optional(own->generic_string()) : std::nullopt;
      });
    }
    const auto to_own = [&](const fs::path& tree) {
      return [&](const std::string& below) { return own_product(tree.generic_string() + below); };
    };
    word = redirect_mentions(word, project_.build_dir, to_own(project_.build_dir));
    return redirect_mentions(word, build_.user_root, to_own(build_.user_root));
  }

  /// The variant's counterpart of a path that is, links to or holds the file, or a copy of the file, of a
  /// target that the program needs.
  std::optional<std::string> own_product(const fs::path& users) const {
    const auto own = on_device_ ? std::nullopt : own_counterpart(project_, build_, users);
    const auto leads_to = [&](const fs::path& file) {
      std::error_code ignored;
      const bool is_output_folder =
          own && (is_inside(*own, build_.build_dir) || fs::equivalent(*own, file.parent_path(), ignored));
      const bool has_copy = is_output_folder && (own->filename() == file.filename() ||
                                                 fs::exists(*own / file.filename(), ignored));
      return own && !file.empty() &&
             (fs::equivalent(*own, file, ignored) || (is_output_folder && is_inside(file, *own)) || has_copy);
    };
    const bool is_product = std::ranges::any_of(build_.targets, [&](const auto& entry) {
      const bool is_named =
          entry.first != program_.target || std::ranges::count(program_.depends, entry.first) > 0;
      return is_named && leads_to(entry.second.file);
    });
    return is_product ? std::optional(own->generic_string()) : std::nullopt;
  }

  /// A file that the user names by a relative path stays the user's, wherever the program runs.
  std::string with_shared_input(const std::string& word) const {
    const std::size_t start = word.find('=') + 1;
    const fs::path named = word.substr(start);
    const fs::path users = (program_.directory / named).lexically_normal();
    if (named.empty() || named.is_absolute() || side_.command.directory == program_.directory ||
        own_product(users)) {
      return word;
    }
    std::error_code ignored;
    const fs::path own = side_.command.directory / named;
    const auto is_made = [&] {
      const auto described = Targets::read(build_.build_dir, build_.info.build_type);
      return described && !described->maker_of(own.lexically_normal()).empty();
    };
    // A plain word may only happen to be the name of a file.
    const bool differs = named.generic_string().find_first_of("./") != std::string::npos &&
                         fs::is_regular_file(users, ignored) && !is_made() && !same_code(users, own);
    return differs ? word.substr(0, start) + users.generic_string() : word;
  }

  std::string own_program(const std::string& word) {
    const auto& user_build = project_.build_dir;
    const bool built =
        mentions(word, user_build) && (user_build != project_.source_dir || !program_.depends.empty());
    const auto& tree = built ? user_build : build_.user_root;
    return redirect_mentions(word, tree, [&](const std::string& below) {
      const fs::path users = tree.generic_string() + below;
      auto own = own_target_file(users);
      if (!own) {
        own = built ? own_built_file(users, below) : own_source_file(users, below);
      }
      add_artifact(*own);
      return own->generic_string();
    });
  }

  fs::path own_built_file(const fs::path& users, const std::string& below) {
    fs::path own = build_.build_dir.generic_string() + below;
    if (fs::exists(own) || !fs::exists(users) || below.starts_with("/_deps/")) {
      return fs::exists(own) ? own : users;
    }
    // Only a missing target shows that the program is new; calling anything else new would pass for ever.
    if (build_.targets.size() >= program_.depends.size()) {
      throw Error(fmt::format("{} did not build {}; name the target that makes it in DEPENDS",
                              build_.recipe.name, own.generic_string()));
    }
    side_.absent = true;
    return users;
  }

  fs::path own_source_file(const fs::path& users, const std::string& below) {
    fs::path own = build_.source_root.generic_string() + below;
    if (fs::exists(own) || !fs::exists(users)) {
      return fs::exists(own) ? own : users;
    }
    // What git ignores, such as a downloaded tool, belongs to no version.
    side_.absent = side_.absent || !build_.recipe.is_commit() ||
                   !Git(build_.user_root).ask({"check-ignore", "-q", users.generic_string()});
    return users;
  }

  const Project& project_;
  const Program& program_;
  const Build& build_;
  Targets user_;
  Side side_;
  bool on_device_ = false;
};

/// The other executables that are built for the program, any of which it may start.
std::vector<fs::path> helper_programs(const Build& build) {
  std::vector<fs::path> files;
  if (const auto described = Targets::read(build.build_dir, build.info.build_type)) {
    for (const auto& entry : build.targets) {
      std::ranges::copy(described->files_needed_by(entry.first, {"EXECUTABLE"}), std::back_inserter(files));
    }
  }
  return files;
}

}  // namespace

bool runs_among_sources(const Project& project, const Program& program) {
  return is_inside(program.directory, project.source_dir) && !is_inside(program.directory, project.build_dir);
}

Need program_needs(const Project& project, const Program& program) {
  const auto words = as_declared(program, program.command);
  const auto any_mentions = [&](const fs::path& folder) {
    return std::ranges::any_of(words, [&](const std::string& word) { return mentions(word, folder); });
  };
  if (!program.target.empty() || !program.depends.empty() || any_mentions(project.build_dir)) {
    return Need::build;
  }
  return any_mentions(project.source_dir) || runs_among_sources(project, program) ? Need::sources
                                                                                  : Need::nothing;
}

Side make_side(const Project& project, const Program& program, const Build& build, bool on_device) {
  return SideMaker(project, program, build).make(on_device);
}

bool runs_alike(const Program& program, const Build& first_build, const Side& first,
                const Build& second_build, const Side& second) {
  // What a custom target makes is unknown, so it may differ.
  const auto all_known = [&](const Build& build) {
    return std::ranges::none_of(build.targets, [](const auto& entry) { return entry.second.file.empty(); });
  };
  return !program.target.empty() && !first.absent && !second.absent && !first.artifacts.empty() &&
         first.launcher == second.launcher &&
         first_build.recipe.environment == second_build.recipe.environment && all_known(first_build) &&
         all_known(second_build);
}

bool runs_identically(const Program& program, const Build& first_build, const Side& first,
                      const Build& second_build, const Side& second) {
  return runs_alike(program, first_build, first, second_build, second) &&
         std::ranges::equal(first.artifacts, second.artifacts, same_code) &&
         std::ranges::equal(helper_programs(first_build), helper_programs(second_build), same_code);
}

std::vector<fs::path> programs_of(const Build& build, const Side& side) {
  std::vector<fs::path> files;
  const auto add = [&](const fs::path& file) {
    std::error_code ignored;
    const auto is_known = [&](const fs::path& known) { return fs::equivalent(known, file, ignored); };
    if (!is_static_library(file) && fs::exists(file, ignored) && std::ranges::none_of(files, is_known)) {
      files.push_back(file.lexically_normal());
    }
  };
  std::ranges::for_each(side.artifacts, add);
  std::ranges::for_each(helper_programs(build), add);
  for (const fs::path& program : std::vector(files)) {
    std::ranges::for_each(own_libraries(program), add);
  }
  return files;
}

}  // namespace tandem
