#include "process/lineage.hpp"

#include <unistd.h>
#include <algorithm>
#include <iterator>
#include <sstream>
#include <vector>

#include "process/files.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// The parent comes first.
std::vector<ProcessInfo> ancestors() {
  std::vector<ProcessInfo> all;
  for (auto next = describe_process(std::to_string(::getppid())); next;
       next = describe_process(next->parent)) {
    all.push_back(*next);
  }
  return all;
}

}  // namespace

/// From /proc/<pid>/stat: "pid (program) state parent ...", whose 22nd field is the start time.
std::optional<ProcessInfo> describe_process(const std::string& pid) {
  const auto stat = read_bytes("/proc/" + pid + "/stat").value_or("");
  const auto open = stat.find('(');
  const auto close = stat.rfind(')');
  if (open == std::string::npos || close == std::string::npos) {
    return std::nullopt;
  }
  std::istringstream rest(stat.substr(close + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(rest), {});
  constexpr std::size_t start_time = 19;
  if (fields.size() <= start_time) {
    return std::nullopt;
  }
  return ProcessInfo{pid, stat.substr(open + 1, close - open - 1), fields[1], pid + "-" + fields[start_time],
                     fields[0] == "T"};
}

std::string command_line_of(const ProcessInfo& process) {
  constexpr std::size_t most_shown = 200;
  auto words = read_bytes("/proc/" + process.pid + "/cmdline").value_or("").substr(0, most_shown);
  std::ranges::replace_if(
      words, [](unsigned char byte) { return byte < ' '; }, ' ');
  return words.empty() ? process.program : valid_utf8(trimmed(words));
}

bool is_ancestor(const ProcessInfo& process) {
  return std::ranges::count(ancestors(), process.identity, &ProcessInfo::identity) > 0;
}

bool is_started_by(const std::string& program) {
  const auto parent = describe_process(std::to_string(::getppid()));
  return parent && parent->program.starts_with(program);
}

std::string ancestor_identity(const std::string& program) {
  const auto all = ancestors();
  const auto found =
      std::ranges::find_if(all, [&](const ProcessInfo& p) { return p.program.starts_with(program); });
  return all.empty() ? std::to_string(::getppid()) : (found == all.end() ? all.front() : *found).identity;
}

std::vector<std::string> ancestor_arguments(const std::string& program) {
  const auto all = ancestors();
  const auto found =
      std::ranges::find_if(all, [&](const ProcessInfo& p) { return p.program.starts_with(program); });
  if (found == all.end()) {
    return {};
  }
  const std::string line = read_bytes("/proc/" + found->pid + "/cmdline").value_or("");
  const auto words = split_fields(line, '\0');
  return {words.begin(), words.end()};
}

bool is_still_running(const std::string& identity) {
  const auto process = describe_process(identity.substr(0, identity.find('-')));
  return process && process->identity == identity;
}

}  // namespace tandem
