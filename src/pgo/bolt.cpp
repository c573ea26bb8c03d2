#include "pgo/bolt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "binary/for_bolt.hpp"
#include "model/error.hpp"
#include "model/host.hpp"
#include "pgo/dump.hpp"
#include "pgo/fdata.hpp"
#include "process/files.hpp"
#include "process/run.hpp"
#include "process/system.hpp"
#include "text/function_names.hpp"
#include "text/regex.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr int oldest_bolt = 16;
constexpr int newest_bolt_sought = 40;
constexpr const char* stale_cure = "delete its folder to train again";

std::vector<std::string> names_of_bolt() {
  if (const auto chosen = environment_variable("TANDEM_LLVM_BOLT")) {
    return {*chosen};
  }
  std::vector<std::string> names;
  for (int version = newest_bolt_sought; version >= oldest_bolt; --version) {
    names.push_back(fmt::format("llvm-bolt-{}", version));
  }
  names.emplace_back("llvm-bolt");
  return names;
}

std::string explain_bolt_failure(const ToolOutput& output, int version) {
  const std::string said = output.out + output.err;
  std::string errors;
  for (const auto line : split_fields(said, '\n')) {
    errors += contains(lower_case(line), "error") ? fmt::format("\n  {}", line.substr(0, 400)) : "";
  }
  std::string cause = fmt::format("llvm-bolt {}; take BOLT out of tandem_add_pgo, or try a newer llvm-bolt",
                                  describe_ending(output));
  if (contains(errors, "stale")) {
    cause = fmt::format("its BOLT profile is stale; {}", stale_cure);
  } else if (contains(errors, "library not found")) {
    cause = fmt::format("BOLT's run-time library is missing; install it (Debian: libbolt-{}-dev)", version);
  } else if (contains(errors, "sleep-time")) {
    cause = "BOLT cannot profile a static program; link it without -static";
  }
  return cause + errors;
}

}  // namespace

struct Bolt::Rewrite {
  std::string printed;
  std::set<std::string> skipped;
};

Bolt::Bolt(std::string compiler_id) : compiler_id_(std::move(compiler_id)) {
  if (!abilities().elf_tools) {
    throw UsageError("BOLT needs Linux; leave it out of tandem_add_pgo on this system");
  }
  const auto names = names_of_bolt();
  for (const std::string& name : names) {
    if (const auto found = find_program(name)) {
      // It looks for its run-time library from the path that it was called by.
      program_ = fs::canonical(*found);
      const auto printed = run_tool({{program_.generic_string(), "--version"}}).out;
      version_ = leading_number(text_after(printed, "LLVM version ").value_or(""));
      if (version_ >= oldest_bolt) {
        return;
      }
    }
  }
  throw UsageError(
      fmt::format("BOLT needs llvm-bolt {} or newer, which {}; install it (Debian and Ubuntu: bolt-19), or "
                  "set TANDEM_LLVM_BOLT "
                  "to its path",
                  oldest_bolt, names.size() == 1 ? names.front() + " is not" : "was not found"));
}

PgoFlags Bolt::flags() const {
  // The build id brings the header that restore_stack_header needs.
  PgoFlags flags{.link = {"-Wl,--emit-relocs", "-Wl,--build-id"}};
  if (compiler_id_ == "GNU") {
    // BOLT splits functions itself, and passes over some of those that are split already.
    flags.compile = {"-fno-reorder-blocks-and-partition"};
    flags.link.push_back(flags.compile.front());
  }
  return flags;
}

Bolt::Rewrite Bolt::rewrite(const fs::path& linked, const fs::path& output,
                            std::vector<std::string> options) const {
  Rewrite done;
  try {
    done.skipped = functions_with_labels(linked);
  } catch (const Error& fault) {
    throw contains(fault.what(), "is stripped")
        ? Error(
              "a step of the build strips it, and BOLT needs its symbols; strip it when you install instead")
        : fault;
  }
  std::string patterns;
  for (const std::string& name : done.skipped) {
    patterns += escape_regex(name) + "([./].*)?\n";
  }
  const fs::path skip_list = output.generic_string() + ".skip";
  write_atomically(skip_list, patterns);
  options.insert(options.begin(),
                 {program_.generic_string(), linked.generic_string(), "-o", output.generic_string(),
                  "-no-huge-pages", "-bolt-info=0", "-skip-funcs-file=" + skip_list.generic_string()});
  fs::remove(output);
  const ToolOutput result = run_tool({std::move(options)});
  done.printed = result.out + result.err;
  write_atomically(output.generic_string() + ".log", done.printed);
  if (!result.succeeded()) {
    fs::remove(output);
    throw Error(fmt::format("{}\nthe whole log is {}.log", explain_bolt_failure(result, version_),
                            output.generic_string()));
  }
  return done;
}

void Bolt::instrument(const fs::path& linked, const fs::path& output, const fs::path& place,
                      const fs::path& counts) const {
  rewrite(linked, output,
          {"-instrument", "-instrumentation-file=" + counts.generic_string(),
           "-instrumentation-file-append-pid", "-instrumentation-binpath=" + place.generic_string()});
}

BoltedFile Bolt::optimize(const fs::path& linked, const fs::path& output, const fs::path& profile) const {
  Fdata counts;
  try {
    counts.add(profile);
  } catch (const Error& fault) {
    throw Error(fmt::format("{}; {}", fault.what(), stale_cure));
  }
  if (counts.empty()) {
    throw Error(fmt::format("the BOLT profile {} is empty; {}", profile.generic_string(), stale_cure));
  }
  const fs::path clean = output.generic_string() + ".fdata";
  counts.save(clean);
  constexpr int first_with_cdsort = 18;
  std::vector<std::string> options{
      "-data=" + clean.generic_string(),
      "-stale-threshold=0",
      "-reorder-blocks=ext-tsp",
      version_ >= first_with_cdsort ? "-reorder-functions=cdsort" : "-reorder-functions=hfsort+",
      "-split-functions",
      "-split-all-cold",
      "-split-eh",
      "-use-gnu-stack"};
  // It garbles GCC's line tables.
  options.insert(options.end(), compiler_id_ == "GNU" ? 0 : 1, "-update-debug-sections");
  const Rewrite done = rewrite(linked, output, std::move(options));
  restore_stack_header(linked, output);

  BoltedFile file;
  for (const auto line : split_fields(done.printed, '\n')) {
    if (contains(line, "have non-empty execution profile")) {
      file.functions_profiled = leading_number(text_after(line, "BOLT-INFO: ").value_or(""));
      file.functions = leading_number(text_after(line, " out of ").value_or(""));
    } else if (contains(line, "debug info will be stripped")) {
      file.notes.emplace_back("its debug information was dropped, because BOLT cannot update GCC's");
    }
  }
  if (file.functions_profiled <= 0) {
    throw Error(fmt::format("the BOLT profile {} is stale: it covers no function; {}",
                            profile.generic_string(), stale_cure));
  }
  for (const std::string& name : done.skipped) {
    file.notes.push_back(fmt::format(
        "{} was left in place, because BOLT cannot move a computed goto in position-independent code",
        name_of_symbol(name)));
  }
  return file;
}

std::vector<std::string> without_stripping(const std::vector<std::string>& command) {
  const auto strips = [](std::string_view option) {
    return option == "-s" || option == "--strip-all" || option == "-strip-all" || option == "-x" ||
           option == "--discard-all";
  };
  std::vector<std::string> kept;
  for (const std::string& word : command) {
    if (word.starts_with("-Wl,")) {
      std::string rest;
      for (const auto option : split_fields(std::string_view(word).substr(4), ',')) {
        rest += strips(option) ? "" : fmt::format(",{}", option);
      }
      kept.insert(kept.end(), rest.empty() ? 0 : 1, "-Wl" + rest);
    } else if (!kept.empty() && kept.back() == "-Xlinker" && strips(word)) {
      kept.pop_back();
    } else if (word != "-s") {
      kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace tandem
