#include "executor/staging.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "binary/executable.hpp"
#include "binary/needs.hpp"
#include "model/error.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// A program's name and the padding in its folder's name come to this many characters.
constexpr std::size_t even_name_length = 48;

std::string quote_path(const fs::path& path) { return quote_word(path.generic_string()); }

fs::path normal_path(const fs::path& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

/// The artifacts and the libraries that they find by themselves, under every name that a loader may ask for.
std::map<std::string, fs::path> files_by_name(const std::vector<fs::path>& artifacts) {
  std::map<std::string, fs::path> files;
  std::vector<std::string> wanted;
  for (const auto& artifact : artifacts) {
    std::error_code unreadable;
    const auto [known, added] = files.emplace(artifact.filename().generic_string(), artifact);
    if (!added && !fs::equivalent(known->second, artifact, unreadable)) {
      throw UsageError(fmt::format("{} and {} would share one name on the device; rename one",
                                   known->second.generic_string(), artifact.generic_string()));
    }
    const auto libraries = read_executable(artifact).value_or(Executable{}).libraries;
    wanted.insert(wanted.end(), libraries.begin(), libraries.end());
  }
  for (const auto& artifact : artifacts) {
    for (const auto& name : wanted) {
      const fs::path link = artifact.parent_path() / name;
      if (std::error_code absent; fs::equivalent(link, artifact, absent)) {
        files.emplace(link.filename().generic_string(), link);
      }
    }
    for (const auto& library : own_libraries(artifact)) {
      files.emplace(library.filename().generic_string(), library);
    }
  }
  return files;
}

std::string find_misfit(const fs::path& program, DeviceSession& session) {
  const auto needs = read_executable(program);
  if (needs && !can_run(session.machine, needs->architecture)) {
    return fmt::format(
        "wrong architecture: {} is built for {}, but {} is {}; build it with the device's toolchain",
        program.generic_string(), needs->architecture, session.url().text, session.machine);
  }
  if (needs && !needs->loader.empty() &&
      session.ask("[ -e " + quote_word(needs->loader) + " ]").status != 0) {
    return fmt::format(
        "wrong architecture or C library: {} needs {}, which {} lacks; build it with the "
        "device's toolchain, or link it statically",
        program.generic_string(), needs->loader, session.url().text);
  }
  return "";
}

class StagingPlanner {
 public:
  StagingPlanner(const Side& side, DeviceSession& session)
      : session_(session),
        directory_(normal_path(side.command.directory.empty() ? "." : side.command.directory)),
        staging_{.side = side} {}

  void add_program() {
    std::vector<fs::path>& artifacts = staging_.side.artifacts;
    std::vector<std::pair<std::string, std::string>> links;
    std::string listing;
    for (const auto& [name, source] : files_by_name(artifacts)) {
      links.emplace_back(staging_.files.emplace_back(to_stored_file(source)).key, name);
      listing += links.back().first + "/" + name + "/";
    }
    const std::size_t name_length =
        std::min(artifacts.front().filename().generic_string().size(), even_name_length);
    staging_.program_folder = content_name(listing) + std::string(even_name_length - name_length, '_');
    staging_.misfit = find_misfit(artifacts.front(), session_);
    program_folder_ = session_.root / "programs" / staging_.program_folder;

    staging_.commands.push_back(fmt::format("mkdir -p {0} && touch {0}", quote_path(program_folder_)));
    for (const auto& [key, name] : links) {
      staging_.commands.push_back(fmt::format("link_file {} {}", key, quote_path(program_folder_ / name)));
    }
    for (auto& artifact : artifacts) {
      artifact = artifacts_[normal_path(artifact)] = program_folder_ / artifact.filename();
    }
  }

  void add_data(const fs::path& item) try {
    const fs::path& top = data_.emplace_back(normal_path(item));
    staging_.commands.push_back("mkdir -p " + quote_path(mirror(top.parent_path())));
    add_entry(top);
    if (fs::is_directory(top)) {
      for (const auto& entry :
           fs::recursive_directory_iterator(top, fs::directory_options::follow_directory_symlink)) {
        add_entry(entry.path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(
        fmt::format("cannot read the data in {}: {}", item.generic_string(), error.code().message()));
  }

  Staging finish() {
    Command& command = staging_.side.command;
    // A bare name is looked up on the device's PATH, unless a launcher reads it as a file.
    if (!command.argv.empty() && (contains(command.argv.front(), "/") || !staging_.side.launcher.empty())) {
      command.argv.front() = copy_of(directory_ / command.argv.front()).value_or(command.argv.front());
    }
    std::ranges::for_each(command.argv, [&](auto& word) { redirect(word); });
    std::ranges::for_each(staging_.side.launcher, [&](auto& word) { redirect(word); });
    for (const auto step : all_steps) {
      std::ranges::for_each(staging_.side.steps.*step, [&](auto& word) { redirect(word); });
    }
    staging_.side.input = copy_of(staging_.side.input).value_or("");
    for (auto& [name, value] : command.environment) {
      if (value) {
        redirect(*value);
      }
    }
    if (!program_folder_.empty()) {
      auto& path = command.environment.try_emplace("LD_LIBRARY_PATH", session_.library_path).first->second;
      path = program_folder_.generic_string() + (path && !path->empty() ? ":" + *path : "");
    }
    command.directory = choose_directory();
    return std::move(staging_);
  }

 private:
  fs::path mirror(const fs::path& path) const { return session_.scratch / "tree" / path.relative_path(); }

  void add_entry(const fs::path& path) {
    if (++entries_ > max_data_entries) {
      throw UsageError(
          fmt::format("the data has more than {} files and folders, at {}; declare only what the "
                      "benchmark reads",
                      max_data_entries, path.generic_string()));
    }
    const fs::file_status status = fs::status(path);
    const std::string copy = quote_path(mirror(path));
    if (fs::is_directory(status)) {
      staging_.commands.push_back("mkdir -p " + copy);
      return;
    }
    if (!fs::is_regular_file(status)) {
      throw UsageError(fmt::format("the data {} is {}; correct the path", path.generic_string(),
                                   fs::exists(status) ? "not a plain file or folder" : "missing"));
    }
    const std::string& key = staging_.files.emplace_back(to_stored_file(path)).key;
    staging_.commands.push_back(fmt::format("copy_file {} {}", key, copy));
    if ((status.permissions() & fs::perms::owner_exec) != fs::perms::none) {
      staging_.commands.push_back("chmod +x " + copy);
    }
  }

  std::optional<std::string> copy_of(const fs::path& path) const {
    if (!path.is_absolute()) {
      return std::nullopt;
    }
    const fs::path normal = normal_path(path);
    if (const auto artifact = artifacts_.find(normal); artifact != artifacts_.end()) {
      return artifact->second.generic_string();
    }
    if (std::ranges::any_of(data_, [&](const fs::path& top) { return is_within(normal, top); })) {
      return mirror(path.lexically_normal()).generic_string();
    }
    return std::nullopt;
  }

  void redirect(std::string& word) const {
    const std::size_t start = word.starts_with('/') ? 0 : word.find('=') + 1;
    const fs::path path = word.substr(start);
    // A device may be this very machine, with Tandem's folder inside the data.
    if (const auto copy = is_within(path, session_.root) ? std::nullopt : copy_of(path)) {
      word.replace(start, std::string::npos, *copy);
    }
  }

  fs::path choose_directory() {
    if (std::error_code ignored; !fs::is_directory(directory_, ignored)) {
      return directory_;  // it can only be one of the device's own
    }
    // As with srun itself, a node that shares this machine's files works among them.
    const bool may_share = session_.url().scheme == DeviceUrl::Scheme::slurm && data_.empty();
    if (may_share && session_.ask("[ -d " + quote_path(directory_) + " ]").status == 0) {
      return directory_;
    }
    staging_.commands.push_back("mkdir -p " + quote_path(mirror(directory_)));
    return mirror(directory_);
  }

  DeviceSession& session_;
  fs::path directory_;
  Staging staging_;
  fs::path program_folder_;
  std::map<fs::path, fs::path> artifacts_;
  std::vector<fs::path> data_;
  std::size_t entries_ = 0;
};

}  // namespace

Staging plan_staging(const Side& side, std::span<const fs::path> data, DeviceSession& session) {
  StagingPlanner planner(side, session);
  if (!side.artifacts.empty()) {
    planner.add_program();
  }
  for (const auto& item : data) {
    planner.add_data(item);
  }
  if (!side.input.empty()) {
    planner.add_data(side.input);
  }
  return planner.finish();
}

void deliver(const Staging& staging, DeviceSession& session) {
  session.keep(staging.program_folder);
  session.send(staging.files);
  session.write_with(staging.commands, "put the benchmark's files in place");
}

}  // namespace tandem
