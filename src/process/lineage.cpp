#include "process/lineage.hpp"

#include <unistd.h>

#include <iterator>
#include <sstream>
#include <vector>

#include "process/files.hpp"

namespace tandem {
namespace {

struct Relative {
  std::string program;
  std::string parent;
  std::string identity;
};

/// From /proc/<pid>/stat: "pid (program) state parent ...", whose 22nd field is the start time.
std::optional<Relative> read_relative(const std::string& pid) {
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
  return Relative{stat.substr(open + 1, close - open - 1), fields[1], pid + "-" + fields[start_time]};
}

}  // namespace

std::string ancestor_identity(const std::string& program) {
  const auto parent = std::to_string(::getppid());
  for (auto relative = read_relative(parent); relative; relative = read_relative(relative->parent)) {
    if (relative->program.starts_with(program)) {
      return relative->identity;
    }
  }
  return read_relative(parent).value_or(Relative{.identity = parent}).identity;
}

bool is_still_running(const std::string& identity) {
  const auto relative = read_relative(identity.substr(0, identity.find('-')));
  return relative && relative->identity == identity;
}

}  // namespace tandem
