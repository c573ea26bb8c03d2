#include "workflow/pgo/summary.hpp"

#include <fmt/core.h>

#include <limits>

#include "pgo/fingerprint.hpp"
#include "pgo/hot_blocks.hpp"
#include "pgo/proof.hpp"
#include "process/files.hpp"
#include "schema/results_json.hpp"
#include "text/strings.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

constexpr std::size_t entries_on_terminal = 5;
constexpr std::size_t blocks_in_results = 10;

fs::path summary_file(const Build& build, const char* extension) {
  return build.build_dir.parent_path() / fmt::format("summary.{}", extension);
}

std::string describe_bolted(const std::vector<BoltedFile>& bolted, std::size_t most_untrained) {
  std::string text;
  std::string untrained;
  std::size_t count = 0;
  for (const BoltedFile& file : bolted) {
    if (file.functions_profiled > 0) {
      text += fmt::format("BOLT: the profile covers {} of {} functions in {}\n", file.functions_profiled,
                          file.functions, file.file);
    } else if (++count <= most_untrained) {
      untrained += fmt::format("BOLT: {} is left as PGO made it, because no trainer runs it\n", file.file);
    }
    for (const std::string& note : file.notes) {
      text += fmt::format("  {}\n", note);
    }
  }
  return text + untrained +
         (count > most_untrained ? fmt::format("  and {} more\n", count - most_untrained) : "");
}

void name_original_files(std::vector<HotBlock>& blocks, const Build& build) {
  for (HotBlock& block : build.copied_from.empty() ? std::span<HotBlock>() : blocks) {
    block.file = move_mentions(block.file, build.source_root, build.copied_from);
    block.statement = move_mentions(block.statement, build.source_root, build.copied_from);
  }
}

std::string summary_inputs(const PgoSettings& settings, const CheckedProfile& profile, const Build& build) {
  Fingerprint all;
  all.text(
      fmt::format("{} {} {} {}", profile.path.generic_string(), profile.fresh, settings.declared.max_stale,
                  settings.declared.hot_blocks ? std::to_string(*settings.declared.hot_blocks) : "none"));
  for (const auto& file : evidence_files(build.build_dir)) {
    all.times(file);
  }
  for (const auto* name : {"pre_optimized.txt", "optimized.txt", "hot_blocks.json"}) {
    all.times(settings.declared.hot_blocks ? settings.output_dir / name : fs::path());
  }
  all.times(settings.output_dir / (settings.name + ".proof.txt"));
  // With LTO, code is generated when another program is linked, though no object changes.
  for (const auto& [name, target] : build.targets) {
    all.times(target.file);
  }
  return all.digest();
}

}  // namespace

Proof prove_build(const CheckedProfile& profile, const Build& build) {
  return prove(load_evidence(build.build_dir),
               {profile.contents.never_ran, profile.fresh, {build.build_dir, build.source_dir}});
}

void require_proven(const Proof& proof, const PgoSettings& settings, const CheckedProfile& profile) {
  const double share = proof.stale_share();
  const auto details = describe_proof(proof, entries_on_terminal);
  if (proof.functions_applied == 0) {
    throw Error(
        fmt::format("the profile {} was applied to no function: it is stale, or from other targets or build "
                    "settings; {}\n{}",
                    profile.path.generic_string(), profile.cure, trimmed(details)));
  }
  if (share > settings.declared.max_stale) {
    throw Error(fmt::format(
        "the profile {} is stale: {:.3g}% of its functions have changed since it was made; {}, or allow this "
        "with MAX_STALE\n{}",
        profile.path.generic_string(), 100 * share, profile.cure, trimmed(details)));
  }
}

void summarize_pgo(const PgoSettings& settings, const CheckedProfile& profile, const Build& build,
                   const std::vector<BoltedFile>& bolted) {
  const auto stamp = summary_file(build, "stamp");
  const std::string after_bolt = describe_bolted(bolted, std::numeric_limits<std::size_t>::max());
  if (read_bytes(stamp) == summary_inputs(settings, profile, build) + after_bolt) {
    return;
  }
  const Proof proof = prove_build(profile, build);
  const auto proof_file = settings.output_dir / (settings.name + ".proof.txt");
  write_atomically(proof_file, describe_proof(proof, std::numeric_limits<std::size_t>::max()) + after_bolt);
  require_proven(proof, settings, profile);

  PgoSummary summary{settings.home.filename().generic_string(),
                     profile.path.generic_string(),
                     proof.functions_applied,
                     proof.files_applied,
                     proof.stale_functions,
                     proof.untrained_files};
  summary.untrained.insert(summary.untrained.end(), proof.untrained_functions.begin(),
                           proof.untrained_functions.end());
  summary.bolted = bolted;
  auto text = describe_proof(proof, entries_on_terminal) + describe_bolted(bolted, entries_on_terminal);
  if (build.info.build_type.empty() || build.info.build_type == "Debug") {
    text += "note: a profile gains nothing unless the build optimises; add BUILD_TYPE Release\n";
  }
  if (settings.declared.hot_blocks) {
    auto found = find_hot_blocks(build.build_dir, *settings.declared.hot_blocks);
    name_original_files(found.pre_optimized, build);
    name_original_files(found.optimized, build);
    write_hot_blocks(found, settings.output_dir);
    text += describe_hot_blocks(found, entries_on_terminal);
    summary.hot_blocks = hottest_lines(found.pre_optimized, blocks_in_results);
  }
  text += fmt::format("The whole lists are in {}\n", settings.output_dir.generic_string());
  write_atomically(summary_file(build, "txt"), text);
  write_atomically(summary_file(build, "json"),
                   [&](std::ostream& out) { write_results_json(out, {.pgo = {summary}}); });
  write_atomically(stamp, summary_inputs(settings, profile, build) + after_bolt);
}

PgoSummary saved_pgo_summary(const Build& build) {
  return read_results(summary_file(build, "json")).pgo.at(0);
}

std::string saved_pgo_text(const Build& build) { return read_bytes(summary_file(build, "txt")).value_or(""); }

}  // namespace tandem
