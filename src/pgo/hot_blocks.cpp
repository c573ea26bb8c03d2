#include "pgo/hot_blocks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <map>
#include <numeric>
#include <thread>

#include "pgo/dump.hpp"
#include "process/signals.hpp"
#include "process/system.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::string_view raw_counts_suffix = ".raw-counts.txt";
constexpr std::string_view gcc_pre_flag = "-fdump-ipa-profile-blocks-details-lineno";
constexpr std::string_view gcc_post_flag = "-fdump-tree-optimized-blocks-details-lineno";
constexpr std::string_view clang_pre_flags =
    "-gline-tables-only -fno-discard-value-names -mllvm -pgo-view-raw-counts=text -mllvm "
    "-print-after=pgo-instr-use 2>NAME.profile";
constexpr std::string_view clang_post_flags =
    "-gline-tables-only -fsave-optimization-record -foptimization-record-passes=asm-printer";

enum class DumpKind { none, profile, raw_counts, optimized, remarks };

DumpKind dump_kind(const fs::path& file) {
  const std::string name = file.filename().generic_string();
  if (file.extension() == ".profile") {
    return DumpKind::profile;
  }
  if (file.extension() == ".optimized") {
    return DumpKind::optimized;
  }
  if (name.ends_with(raw_counts_suffix)) {
    return DumpKind::raw_counts;
  }
  // With LTO the linker writes app.opt.ld.yaml and app.opt.ld.yaml.thin.1.yaml.
  const bool remarks = name.ends_with(".opt.yaml") || (name.ends_with(".yaml") && contains(name, ".opt.ld."));
  return remarks ? DumpKind::remarks : DumpKind::none;
}

struct DumpFile {
  fs::path path;
  DumpKind kind = DumpKind::none;
  std::uintmax_t size = 0;
  DumpScan scan;
  std::exception_ptr failure;

  bool before_optimization() const { return kind == DumpKind::profile || kind == DumpKind::raw_counts; }
};

std::vector<DumpFile> list_dumps(const fs::path& data_dir) {
  std::vector<DumpFile> dumps;
  try {
    for (fs::recursive_directory_iterator entry(data_dir), end; entry != end; ++entry) {
      check_interrupt();
      const auto kind = dump_kind(entry->path());
      const auto name = entry->path().filename();
      if (name == "CompilerIdC" || name == "CompilerIdCXX") {
        entry.disable_recursion_pending();
      } else if (kind != DumpKind::none && entry->is_regular_file()) {
        dumps.push_back({entry->path(), kind, entry->file_size()});
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error(fmt::format("cannot read everything under {}: {}; check its permissions",
                            data_dir.generic_string(), error.code().message()));
  }
  std::ranges::sort(dumps, {}, &DumpFile::path);
  return dumps;
}

/// Both compilers' dumps may be called *.profile. The first line that only one of them writes tells.
bool written_by_clang(const fs::path& path) {
  auto dump = open_dump(path);
  while (const auto line = dump.next()) {
    if (line->starts_with(raw_counts_marker)) {
      return true;
    }
    if (line->starts_with(";; ") || trimmed(*line).starts_with("# BLOCK ")) {
      break;
    }
  }
  return false;
}

DumpScan scan_dump(const DumpFile& file, std::uint64_t cutoff) {
  if (file.kind == DumpKind::raw_counts) {
    const std::string name = file.path.generic_string();
    const fs::path ir = name.substr(0, name.size() - raw_counts_suffix.size()) + ".pre.ll";
    return scan_llvm_dump(fs::is_regular_file(ir) ? std::vector{file.path, ir} : std::vector{file.path},
                          cutoff);
  }
  if (file.kind == DumpKind::profile && written_by_clang(file.path)) {
    return scan_llvm_dump({file.path}, cutoff);
  }
  auto dump = open_dump(file.path);
  return file.kind == DumpKind::remarks ? scan_llvm_remarks(dump, cutoff) : scan_gcc_dump(dump, cutoff);
}

void scan_in_parallel(std::vector<DumpFile>& dumps, std::uint64_t cutoff, std::size_t threads) {
  // Largest first, so that no core is left alone with a big file at the end.
  std::vector<std::size_t> order(dumps.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](auto a, auto b) { return dumps[a].size > dumps[b].size; });
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t turn = next++; turn < order.size(); turn = next++) {
      DumpFile& dump = dumps[order[turn]];
      try {
        check_interrupt();
        dump.scan = scan_dump(dump, cutoff);
      } catch (...) {
        dump.failure = std::current_exception();
        next = order.size();
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min(threads, dumps.size())) {
      helpers.emplace_back(work);
    }
    work();
  }
  for (const auto& dump : dumps) {
    if (dump.failure) {
      std::rethrow_exception(dump.failure);
    }
  }
}

/// The dumps from before optimisation, or those from after it, taken together.
struct DumpStage {
  std::string_view name;
  std::string_view gcc_flag;
  std::string_view clang_flags;
  std::size_t files = 0;
  DumpScan total;

  void add(DumpScan scan, const std::string& dump) {
    ++files;
    total.measured += scan.measured;
    total.guessed += scan.guessed;
    total.hottest = std::max(total.hottest, scan.hottest);
    for (auto& block : scan.blocks) {
      block.dump = dump;
      total.blocks.push_back(std::move(block));
    }
  }

  /// Empty if all is well.
  std::string problem() const {
    const auto flags = fmt::format("{} (GCC) or {} (Clang)", gcc_flag, clang_flags);
    if (files == 0) {
      return fmt::format("no dumps from {} optimisation: compile with -fprofile-use and {}", name, flags);
    }
    if (total.measured == 0 && total.guessed > 0) {
      return fmt::format(
          "the dumps from {} optimisation hold only the compiler's guesses: compile with -fprofile-use, and "
          "check that it finds the profile (-Wmissing-profile)",
          name);
    }
    if (total.measured == 0) {
      return fmt::format("the dumps from {} optimisation hold no counts: compile with -fprofile-use and {}",
                         name, flags);
    }
    if (total.blocks.empty()) {
      return fmt::format("no block reaches the cutoff {} optimisation: the hottest has the count {}", name,
                         total.hottest);
    }
    if (std::ranges::all_of(total.blocks, &std::string::empty, &HotBlock::file)) {
      return fmt::format("no block has a source location {} optimisation: compile with {}", name, flags);
    }
    return {};
  }

  std::vector<HotBlock> take_hottest_first() {
    std::ranges::stable_sort(total.blocks, std::greater(), &HotBlock::count);
    return std::move(total.blocks);
  }
};

/// Clang locates an optimised block by its first machine instruction, which often has no line, and with -g
/// nearly never. The block of that name before optimisation has one, unless overloads make the name
/// ambiguous.
void borrow_locations(const std::vector<HotBlock>& before, std::vector<HotBlock>& after) {
  // Null where the namesakes disagree.
  std::map<std::pair<std::string_view, std::string_view>, const HotBlock*> namesakes;
  for (const auto& block : before) {
    if (!block.block.starts_with("bb ")) {  // GCC renumbers its blocks.
      auto& known = namesakes.try_emplace({block.function, block.block}, &block).first->second;
      known = known != nullptr && known->line == block.line && known->file == block.file ? known : nullptr;
    }
  }
  for (auto& block : after) {
    const auto found = block.line == 0 ? namesakes.find({block.function, block.block}) : namesakes.end();
    if (found != namesakes.end() && found->second != nullptr) {
      block.file = found->second->file;
      block.line = found->second->line;
    }
  }
}

}  // namespace

bool is_block_dump(const fs::path& file) { return dump_kind(file) != DumpKind::none; }

HotBlocks find_hot_blocks(const fs::path& data_dir, std::uint64_t cutoff, unsigned threads) {
  if (std::error_code unreadable; !fs::is_directory(data_dir, unreadable)) {
    throw UsageError(fmt::format("{} is not a folder; name the build tree that holds the dumps",
                                 data_dir.generic_string()));
  }
  auto dumps = list_dumps(data_dir);
  scan_in_parallel(dumps, cutoff, threads > 0 ? threads : allowed_cores().size());

  DumpStage before{"before", gcc_pre_flag, clang_pre_flags};
  DumpStage after{"after", gcc_post_flag, clang_post_flags};
  for (auto& dump : dumps) {
    (dump.before_optimization() ? before : after)
        .add(std::move(dump.scan), dump.path.lexically_relative(data_dir).generic_string());
  }
  if (before.total.measured + after.total.measured == 0) {
    throw Error(fmt::format("no measured block counts under {}\n  {}\n  {}", data_dir.generic_string(),
                            before.problem(), after.problem()));
  }
  borrow_locations(before.total.blocks, after.total.blocks);
  std::vector notes{before.problem(), after.problem()};
  std::erase(notes, "");
  return {data_dir, cutoff, before.take_hottest_first(), after.take_hottest_first(), notes};
}

}  // namespace tandem
