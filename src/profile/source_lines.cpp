#include "profile/source_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "process/run.hpp"
#include "process/system.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {

std::set<SourceLine> source_lines(const fs::path& program, std::uint64_t address, std::uint64_t size) {
  constexpr std::uint64_t most_addresses = 16384;
  constexpr Seconds longest_look_up{5};
  const auto tool = find_program("addr2line");
  if (!tool) {
    return {};
  }
  Command command{{tool->generic_string(), "--inlines", "-e", program.generic_string()}};
  for (std::uint64_t offset = 0; offset < size; offset += 1 + size / most_addresses) {
    command.argv.push_back(fmt::format("{:x}", address + offset));
  }
  command.environment["DEBUGINFOD_URLS"] = std::nullopt;
  const ToolOutput output = run_tool(command, longest_look_up);
  std::set<SourceLine> lines;
  for (std::string_view line : split_fields(output.out, '\n')) {
    line = line.substr(0, line.rfind(" (discriminator"));
    const std::size_t colon = line.rfind(':');
    if (const auto number = parse_count(line.substr(colon + 1)); number && colon != std::string_view::npos) {
      lines.insert(
          {fs::path(line.substr(0, colon)).lexically_normal().generic_string(), static_cast<int>(*number)});
    }
  }
  return lines;
}

}  // namespace tandem
