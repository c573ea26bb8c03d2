#include <fmt/core.h>

#include <fstream>

#include "model/error.hpp"
#include "model/host.hpp"
#include "pgo/dump.hpp"
#include "pgo/toolchain.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// By default Clang identifies a static function by its source's path, and silently finds no counts for it
/// once the path differs. This uses the base name instead.
constexpr const char* base_names = "-static-func-full-module-prefix=false";

bool is_profdata_of(const fs::path& tool, int major) {
  const auto printed = run_tool({{tool.generic_string(), "merge", "--version"}}).out;
  return leading_number(text_after(printed, "LLVM version ").value_or("")) == major;
}

fs::path find_profdata(const fs::path& compiler, int major) {
  if (const auto chosen = environment_variable("TANDEM_LLVM_PROFDATA")) {
    if (const auto tool = find_program(*chosen); tool && is_profdata_of(*tool, major)) {
      return *tool;
    }
    throw UsageError(
        fmt::format("TANDEM_LLVM_PROFDATA names {}, which is not llvm-profdata {}; correct it or unset it",
                    *chosen, major));
  }
  const auto versioned = fmt::format("llvm-profdata-{}", major);
  const auto named = run_tool({{compiler.generic_string(), "-print-prog-name=llvm-profdata"}}).out;
  const auto beside = fs::weakly_canonical(compiler).parent_path() / "llvm-profdata";
  for (const auto& name :
       {beside.generic_string(), std::string(trimmed(named)), versioned, std::string("llvm-profdata")}) {
    if (const auto tool = find_program(name); tool && is_profdata_of(*tool, major)) {
      return *tool;
    }
  }
  throw UsageError(fmt::format(
      "PGO with {0} needs llvm-profdata {1}, which was not found; install it (Debian: llvm-{1}), or set "
      "TANDEM_LLVM_PROFDATA to its path",
      compiler.generic_string(), major));
}

/// llvm-profdata never reads the hash table that ends the file, so it accepts one that is cut there, and the
/// compiler then finds no functions. The layout is that of LLVM's InstrProf.h.
void require_whole_profdata(const fs::path& profile) {
  const auto fail = [&](std::string_view fault) {
    throw Error(fmt::format("the profile {} {}", profile.generic_string(), fault));
  };
  if (!fs::is_regular_file(profile)) {
    fail(fs::exists(profile) ? "is a folder, and Clang's is one .profdata file" : "does not exist");
  }
  const auto size = fs::file_size(profile);
  if (size == 0) {
    fail("is empty");
  }
  std::ifstream in(profile, std::ios::binary);
  const auto word_at = [&](std::uint64_t offset) {
    if (size < 8 || offset > size - 8) {
      fail("is truncated");
    }
    in.seekg(static_cast<std::streamoff>(offset));
    std::uint64_t word = 0;
    for (int shift = 0; shift < 64; shift += 8) {
      word |= static_cast<std::uint64_t>(in.get() & 0xFF) << shift;
    }
    return word;
  };
  constexpr std::uint64_t indexed_magic = 0x8169666F72706CFF;
  if (word_at(0) != indexed_magic) {
    fail(in ? "is not a merged Clang profile, as llvm-profdata merge writes" : "cannot be read");
  }
  const auto table = word_at(32);
  const auto buckets = word_at(table);
  word_at(table + 8 + 8 * std::min<std::uint64_t>(buckets, size));
}

class ClangToolchain : public Toolchain {
 public:
  ClangToolchain(const fs::path& compiler, const std::string& version)
      : compiler_(compiler), version_(version), profdata_(find_profdata(compiler, leading_number(version))) {}

  PgoFlags instrument_flags(const fs::path& stray_dir) const override {
    const auto generate = "-fprofile-generate=" + stray_dir.generic_string();
    // Clang 14 ignores -fprofile-update=atomic.
    return {{generate, "-mllvm", "-instrprof-atomic-counter-update-all", "-mllvm", base_names, "-w"},
            {generate, "-w"}};
  }

  PgoFlags optimize_flags(bool hot_blocks) const override {
    PgoFlags flags{{"-mllvm", "-pgo-view-raw-counts=text", "-mllvm", "-pgo-warn-missing-function", "-mllvm",
                    report_stale_inline_functions()},
                   {"-w"}};
    if (hot_blocks) {
      flags.compile.insert(flags.compile.end(),
                           {"-fno-discard-value-names", "-mllvm", "-print-after=pgo-instr-use"});
      for (auto* step : {&flags.compile, &flags.link}) {
        step->insert(step->end(), {"-fsave-optimization-record", "-foptimization-record-passes=asm-printer",
                                   "-fdiagnostics-show-hotness"});
      }
    }
    return flags;
  }

  Environment training_environment(const fs::path& folder) const override {
    // With %m each program and library has its own file, to which every process adds under a lock.
    return {{"LLVM_PROFILE_FILE", (folder / "%m.profraw").generic_string()}};
  }

  std::string profile_name(const std::string& variant) const override { return variant + ".profdata"; }

  void collect(const fs::path& folder, const fs::path& /*tree*/, const fs::path& profile) const override {
    std::vector<WeightedProfile> parts;
    for (const auto& file : files_under(folder, ".profraw")) {
      // It would merge without complaint.
      if (fs::is_empty(file)) {
        throw Error(fmt::format("{} is empty", file.generic_string()));
      }
      parts.push_back({file});
    }
    if (parts.empty()) {
      throw Error(fmt::format("no .profraw file was written in {}", folder.generic_string()));
    }
    merge(parts, profile);
  }

  void merge(std::span<const WeightedProfile> parts, const fs::path& profile) const override {
    fs::create_directories(profile.parent_path());
    Command command{{profdata_.generic_string(), "merge", "-o", profile.generic_string()}};
    for (const auto& part : parts) {
      command.argv.push_back(fmt::format("--weighted-input={},{}", part.weight, part.path.generic_string()));
    }
    if (const auto merged = run_tool(command); !merged.succeeded()) {
      throw Error(
          fmt::format("{} {}: {}", profdata_.generic_string(), describe_ending(merged), trimmed(merged.err)));
    }
  }

  ProfileContents check(const fs::path& profile) const override {
    require_whole_profdata(profile);
    const auto shown = run_tool(
        {{profdata_.generic_string(), "show", "--all-functions", "--counts", profile.generic_string()}});
    if (!shown.succeeded()) {
      throw Error(fmt::format("the profile {} is damaged, or from a newer version than Clang {} ({})",
                              profile.generic_string(), version_,
                              trimmed(shown.err.substr(0, shown.err.find('\n')))));
    }
    ProfileContents contents;
    bool full_paths = false;
    std::string_view function;
    for (const auto line : split_fields(shown.out, '\n')) {
      if (line.starts_with("Block counts:")) {
        if (line.find_first_of("123456789") == std::string_view::npos) {
          contents.never_ran.emplace_back(function);
        } else {
          ++contents.functions_run;
        }
      } else if (line.ends_with(':')) {
        function = line.substr(0, line.size() - 1);
        full_paths = full_paths || contains(function, "/");
      }
    }
    const bool ran = contents.functions_run > 0;
    if (contains(shown.out, "Instrumentation level: Front-end") && ran) {
      throw Error(fmt::format("the profile {} comes from -fprofile-instr-generate, not -fprofile-generate",
                              profile.generic_string()));
    }
    if (!ran) {
      throw Error(fmt::format("the profile {} is empty: no function has a count", profile.generic_string()));
    }
    if (!full_paths) {  // One made without Tandem has them.
      contents.flags = {"-mllvm", base_names};
    }
    return contents;
  }

 private:
  /// The option was renamed when it came to cover weak functions, and a wrong name is fatal.
  std::string report_stale_inline_functions() const {
    const std::string option = "-no-pgo-warn-mismatch-comdat";
    const auto help = run_tool({{compiler_.generic_string(), "-mllvm", "-help-hidden", "-x", "c",
                                 "-fsyntax-only", conventions().null_device}});
    return option + (contains(help.out, option + "-weak") ? "-weak=false" : "=false");
  }

  fs::path compiler_;
  std::string version_;
  fs::path profdata_;
};

}  // namespace

std::unique_ptr<Toolchain> make_clang_toolchain(const fs::path& compiler, const std::string& version) {
  return std::make_unique<ClangToolchain>(compiler, version);
}

}  // namespace tandem
