#include "pgo/proof.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "text/function_names.hpp"

namespace tandem {
namespace {

std::string short_path(const fs::path& file, const std::vector<fs::path>& roots) {
  for (const auto& root : roots) {
    if (const auto relative = file.lexically_relative(root); !relative.empty() && *relative.begin() != "..") {
      return relative.generic_string();
    }
  }
  return file.generic_string();
}

std::string_view symbol_in_key(std::string_view key) { return key.substr(key.find_last_of(":;") + 1); }

/// Nobody chooses which of these to train.
bool belongs_to_implementation(const std::string& name) {
  return name.starts_with("std::") || name.starts_with("__") || name.starts_with("_GLOBAL__");
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string list_some(std::string_view label, const std::vector<std::string>& entries, std::size_t most) {
  std::string text;
  for (const auto& entry : std::span(entries).first(std::min(most, entries.size()))) {
    text += fmt::format("  {}: {}\n", label, entry);
  }
  return entries.size() > most ? fmt::format("{}  {}: and {} more\n", text, label, entries.size() - most)
                               : text;
}

/// The functions without counts, by key, each with the first file that holds it.
struct Shortfall {
  std::map<std::string, std::string> stale;
  std::map<std::string, std::string> untrained;
};

std::vector<std::string> list_functions(const std::map<std::string, std::string>& files_by_key, bool all) {
  std::set<std::string> entries;
  for (const auto& [key, file] : files_by_key) {
    const auto name = name_of_symbol(symbol_in_key(key));
    if (all || !belongs_to_implementation(name)) {
      entries.insert(file.empty() ? name : fmt::format("{} ({})", name, file));
    }
  }
  return {entries.begin(), entries.end()};
}

}  // namespace

Proof prove(std::span<const Evidence> evidence, const ProofContext& context) {
  std::set<std::string> applied;
  std::set<std::string> applied_files;
  int copies_met = 0;
  for (const auto& object : evidence) {
    for (const auto& function : object.functions) {
      copies_met += function.use == ProfileUse::untrained ? 0 : 1;
      if (function.use == ProfileUse::applied) {
        applied.insert(function.key);
        applied_files.insert(short_path(object.source, context.roots));
      }
    }
  }

  Shortfall shortfall;
  std::set<std::string> untrained_files;
  for (const auto& object : evidence) {
    const auto file = short_path(object.source, context.roots);
    bool trained = applied_files.contains(file);
    for (const auto& function : object.functions) {
      if (!applied.contains(function.key)) {
        const bool stale = function.use == ProfileUse::stale && !context.fresh;
        (stale ? shortfall.stale : shortfall.untrained).try_emplace(function.key, file);
        trained = trained || stale;
      }
    }
    if (!trained) {
      untrained_files.insert(file);
    }
  }
  for (const auto& key : context.never_ran) {
    if (!applied.contains(key)) {
      shortfall.untrained.try_emplace(key);
    }
  }
  std::erase_if(shortfall.untrained,
                [&](const auto& entry) { return shortfall.stale.contains(entry.first); });
  return {static_cast<int>(applied.size()),
          static_cast<int>(applied_files.size()),
          list_functions(shortfall.stale, true),
          list_functions(shortfall.untrained, false),
          std::vector(untrained_files.begin(), untrained_files.end()),
          copies_met};
}

std::string describe_proof(const Proof& proof, std::size_t most) {
  return fmt::format("profile applied to {} in {}; stale: {}; never trained: {}, {}\n",
                     counted(proof.functions_applied, "function"), counted(proof.files_applied, "file"),
                     counted(proof.stale_functions.size(), "function"),
                     counted(proof.untrained_functions.size(), "function"),
                     counted(proof.untrained_files.size(), "file")) +
         list_some("stale", proof.stale_functions, most) +
         list_some("never trained file", proof.untrained_files, most) +
         list_some("never trained", proof.untrained_functions, most);
}

}  // namespace tandem
