#include "workflow/ctest_call.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/error.hpp"
#include "process/system.hpp"
#include "text/json.hpp"
#include "text/lines.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

class TestPresets {
 public:
  explicit TestPresets(const fs::path& source_dir) {
    read(source_dir / "CMakeUserPresets.json");
    read(source_dir / "CMakePresets.json");
  }

  /// The preset's `group.key`, or else that of the first preset that it inherits one from.
  std::optional<Json> setting(const std::string& name, const char* group, const char* key) const {
    const auto preset = presets_.find(name);
    if (preset == presets_.end()) {
      return std::nullopt;
    }
    const auto settings = preset->second.find(group);
    auto found = settings ? settings->find(key) : std::nullopt;
    const auto parents = preset->second.find("inherits");
    for (const Json& parent : !parents               ? std::vector<Json>()
                              : parents->is_string() ? std::vector{*parents}
                                                     : parents->items()) {
      found = found ? found : setting(parent.string(), group, key);
    }
    return found;
  }

 private:
  void read(const fs::path& file) {
    constexpr std::size_t most_bytes = std::size_t{16} << 20;
    if (!fs::is_regular_file(file) || !files_.insert(fs::canonical(file)).second) {
      return;
    }
    const Json root = Json::parse(read_text(file, {}, most_bytes), file.generic_string());
    const auto items = [&](const char* key) {
      const auto list = root.find(key);
      return list ? list->items() : std::vector<Json>();
    };
    for (const Json& preset : items("testPresets")) {
      presets_.emplace(preset.at("name").string(), preset);
    }
    for (const Json& included : items("include")) {
      read(file.parent_path() / included.string());
    }
  }

  std::set<fs::path> files_;
  std::map<std::string, Json> presets_;
};

void add_preset(const fs::path& source_dir, const std::string& name, CtestCall& call) try {
  const TestPresets presets(source_dir);
  const auto on_failure = presets.setting(name, "output", "outputOnFailure");
  const auto verbosity = presets.setting(name, "output", "verbosity");
  call.selects_tests |= presets.setting(name, "filter", "include").has_value();
  call.shows_failures |= on_failure && on_failure->boolean();
  call.shows_all |= verbosity && verbosity->string() != "default";
} catch (const Error&) {
  call.selects_tests = true;  // in doubt, nothing is skipped
}

}  // namespace

CtestCall read_ctest_call(const fs::path& source_dir) {
  const std::string lines = environment_variable("TANDEM_CTEST_WORDS").value_or("");
  const auto fields = lines.empty() ? std::vector<std::string_view>() : split_fields(lines, '\n');
  const std::vector<std::string> words(fields.begin(), fields.end());
  const auto has = [&](const char* pattern) {
    const Regex option(pattern);
    return std::ranges::any_of(words, [&](const std::string& word) { return option.search(word); });
  };
  CtestCall call{
      .selects_tests = words.empty() || environment_variable("TANDEM_BENCH") ||
                       environment_variable("TANDEM_OPT_IN") ||
                       has("^(-L(?!E)|-R|--label-regex|--tests-regex|--tests-from-file|--rerun-failed)"),
      .shows_failures = has("^--output-on-failure$") ||
                        environment_variable("CTEST_OUTPUT_ON_FAILURE").value_or("0") != "0",
      .shows_all = has("^(-VV?|--verbose|--extra-verbose)$")};
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == "--preset" && index + 1 < words.size()) {
      add_preset(source_dir, words[index + 1], call);
    } else if (const std::string_view joined = "--preset="; words[index].starts_with(joined)) {
      add_preset(source_dir, words[index].substr(joined.size()), call);
    }
  }
  return call;
}

}  // namespace tandem
