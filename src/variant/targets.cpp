#include "variant/targets.hpp"

#include <fmt/core.h>

#include <set>

#include "text/strings.hpp"

namespace tandem {

std::optional<Targets> Targets::read(const fs::path& build_dir, const std::string& config) {
  const auto folder = build_dir / "tandem" / "plan";
  auto fields = read_fields(folder / ("targets-" + config));
  if (!fields) {
    std::vector<fs::path> described;
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (entry.path().filename().generic_string().starts_with("targets-")) {
        described.push_back(entry.path());
      }
    }
    fields = described.size() == 1 ? read_fields(described[0]) : std::nullopt;
  }
  return fields ? std::optional(Targets(std::move(*fields))) : std::nullopt;
}

std::string Targets::real_name(const std::string& name) const {
  const auto aliased = field("ALIAS " + name);
  return aliased.empty() ? name : aliased;
}

std::optional<BuiltTarget> Targets::find(const std::string& name) const {
  if (field("TYPE " + name).empty()) {
    return std::nullopt;
  }
  BuiltTarget target{.file = field("FILE " + name), .emulator = list("EMULATOR " + name)};
  if (const auto flags = list(fmt::format("FLAGS {} {}", config(), name)); !flags.empty()) {
    target.flags = std::string(trimmed(flags.front()));
  }
  target.libraries = files_needed_by(name, {"SHARED_LIBRARY", "MODULE_LIBRARY"});
  return target;
}

std::string Targets::maker_of(const fs::path& file) const {
  for (const auto& [key, values] : fields_) {
    if (const auto name = text_after(key, "FILE ");
        name && key.starts_with("FILE ") &&
        (file.has_parent_path() ? fs::path(values.front()).lexically_normal()
                                : fs::path(values.front()).filename()) == file) {
      return std::string(*name);
    }
  }
  return "";
}

std::set<fs::path> Targets::all_files(const std::string& type) const {
  std::set<fs::path> files;
  for (const auto& [key, values] : fields_) {
    if (key.starts_with("FILE ") && (type.empty() || field("TYPE" + key.substr(key.find(' '))) == type)) {
      files.emplace(values.front());
    }
  }
  return files;
}

std::vector<fs::path> Targets::files_needed_by(const std::string& name,
                                               const std::set<std::string>& types) const {
  std::vector<fs::path> files;
  std::set<std::string> seen = {name};
  for (auto pending = list("NEEDS " + name); !pending.empty();) {
    const auto next = pending.back();
    pending.pop_back();
    if (!seen.insert(next).second) {
      continue;
    }
    if (types.contains(field("TYPE " + next))) {
      files.emplace_back(field("FILE " + next));
    }
    std::ranges::copy(list("NEEDS " + next), std::back_inserter(pending));
  }
  return files;
}

std::map<std::string, Compiler> Targets::compilers() const {
  std::map<std::string, Compiler> found;
  for (const std::string language : {"C", "CXX"}) {
    if (const auto id = field(language + "_COMPILER_ID"); !id.empty()) {
      found[language] = {field(language + "_COMPILER"), id, field(language + "_COMPILER_VERSION")};
    }
  }
  return found;
}

std::string Targets::field(const std::string& key) const {
  const auto values = list(key);
  return values.empty() ? "" : values.front();
}

std::vector<std::string> Targets::list(const std::string& key) const {
  const auto found = fields_.find(key);
  return found == fields_.end() ? std::vector<std::string>() : found->second;
}

Targets user_targets(const Project& project) {
  auto targets = Targets::read(project.build_dir, project.config);
  if (!targets) {
    throw UsageError(
        fmt::format("{} is not completely configured; run cmake again", project.build_dir.generic_string()));
  }
  return std::move(*targets);
}

}  // namespace tandem
