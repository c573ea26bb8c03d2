#include <fmt/core.h>

#include <limits>

#include "cli/subcommand.hpp"
#include "pgo/hot_blocks.hpp"
#include "process/files.hpp"

namespace tandem {
namespace {

ExitStatus hot_blocks_command(const Arguments& arguments) {
  constexpr auto most = std::numeric_limits<std::uint64_t>::max();
  const fs::path data_dir = arguments.required("--data-dir");
  const fs::path output_dir = arguments.required("--output-dir");
  const auto cutoff = arguments.whole("--cutoff", 0, most).value_or(0);
  const auto top = arguments.whole("--top", 0, 1000).value_or(5);
  const auto found = find_hot_blocks(data_dir, cutoff);
  require_writable(output_dir / "optimized.txt");
  write_hot_blocks(found, output_dir);
  fmt::print("{}Wrote pre_optimized.txt, optimized.txt and hot_blocks.json in {}\n",
             describe_hot_blocks(found, top), output_dir.generic_string());
  return ExitStatus::passed;
}

const Registration hot_blocks_registration([] {
  return Subcommand{
      .name = "hot-blocks",
      .summary = "Summarise the hottest basic blocks of a profile-guided build",
      .options = {{"--data-dir", "DIR", "The build tree, searched for compiler dumps and never written to"},
                  {"--cutoff", "N", "List the blocks that ran at least this often (default 0)"},
                  {"--output-dir", "DIR", "Where to write the summaries"},
                  {"--top", "N", "How many of each summary to print (default 5)"}},
      .run = hot_blocks_command};
});

}  // namespace
}  // namespace tandem
