#include "cli/subcommand.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "text/quantities.hpp"

namespace tandem {
namespace {

std::vector<Subcommand (*)()>& registered_subcommands() {
  static std::vector<Subcommand (*)()> all;
  return all;
}

}  // namespace

std::optional<std::string> Arguments::value(const std::string& name) const {
  const auto given = values(name);
  return given.empty() ? std::nullopt : std::optional(given.back());
}

std::vector<std::string> Arguments::values(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::string Arguments::required(const std::string& name) const {
  const auto given = value(name);
  if (!given) {
    throw UsageError(fmt::format("{} is required; see --help", name));
  }
  return *given;
}

std::optional<std::uint64_t> Arguments::whole(const std::string& name, std::uint64_t least,
                                              std::uint64_t most) const {
  const auto given = value(name);
  return given ? std::optional(parse_whole(*given, name, least, most)) : std::nullopt;
}

Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Registration::Registration(Subcommand (*describe)()) noexcept {
  registered_subcommands().push_back(describe);
}

std::vector<Subcommand> subcommands() {
  std::vector<Subcommand> all;
  for (const auto describe : registered_subcommands()) {
    all.push_back(describe());
  }
  std::sort(all.begin(), all.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  return all;
}

}  // namespace tandem
