#include "project/plan_file.hpp"

#include <fmt/core.h>

#include "model/error.hpp"

namespace tandem {
namespace {

constexpr const char* plan_version = "1";
constexpr const char* matching_driver = "use the driver that came with the project's Tandem modules";

}  // namespace

PlanFile::PlanFile(const fs::path& path) : path_(path), fields_(read_fields(path).value_or(Fields())) {
  const auto required = [&](const char* keyword) {
    const auto found = one(keyword);
    if (!found) {
      throw UsageError(fmt::format("{} is missing or incomplete; run cmake again", path.generic_string()));
    }
    return *found;
  };
  if (const auto version = required("tandem-plan"); version != plan_version) {
    throw UsageError(fmt::format("{} has plan version {}, but this driver reads version {}; {}",
                                 path.generic_string(), version, plan_version, matching_driver));
  }
  kind = required("kind");
  name = required("name");
  source_dir = required("source-dir");
  build_dir = required("build-dir");
}

std::vector<std::string> PlanFile::many(const std::string& keyword) {
  auto taken = fields_.extract(keyword);
  return taken ? std::move(taken.mapped()) : std::vector<std::string>();
}

std::optional<std::string> PlanFile::one(const std::string& keyword) {
  const auto values = many(keyword);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

void PlanFile::ignore(std::initializer_list<const char*> keywords) {
  for (const char* keyword : keywords) {
    fields_.erase(keyword);
  }
}

void PlanFile::finish() const {
  if (!fields_.empty()) {
    throw UsageError(fmt::format("{} gives the {} '{}' the keyword {}, which this driver does not know; {}",
                                 path_.generic_string(), kind, name, fields_.begin()->first,
                                 matching_driver));
  }
}

}  // namespace tandem
