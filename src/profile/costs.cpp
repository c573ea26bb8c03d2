#include "profile/costs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <istream>
#include <optional>
#include <utility>
#include <vector>

#include "model/error.hpp"

namespace tandem {
namespace {

/// Removes and returns the first space-separated word; empty at the end.
std::string_view next_cost_field(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
  const std::string_view field = text.substr(0, text.find_first_of(" \t\r"));
  text.remove_prefix(field.size());
  return field;
}

class CostFileParser {
 public:
  explicit CostFileParser(std::string_view label) : label_(label) {}

  void read(std::string_view line) {
    ++line_number_;
    if (line.empty() || line.front() == '#') {
      return;
    }
    if (line.front() >= '0' && line.front() <= '9') {
      // The line after "calls=" holds the callee's inclusive cost, which is counted under the callee.
      if (std::exchange(after_call_, false)) {
        read_call(line);
      } else {
        read_counts(line);
      }
      return;
    }
    const std::size_t end = line.find_first_of("=:");
    if (end == std::string_view::npos) {
      fail("not a line of a Cachegrind file");
    }
    read_field(line.substr(0, end + 1), line.substr(end + 1));
  }

  CostFile finish() && {
    if (!stated_total_) {
      fail("the file ends before its summary");
    }
    if (*stated_total_ != totals_.front()) {
      fail(fmt::format("the lines add up to {:.0f} instructions and the summary says {:.0f}", totals_.front(),
                       *stated_total_));
    }
    for (std::size_t index = 0; index < events_.size(); ++index) {
      file_.costs.events[events_[index]] = totals_[index];
    }
    for (const auto& [call, count] : calls_) {
      if (const auto callee = file_.costs.functions.find(call.first); callee != file_.costs.functions.end()) {
        callee->second.callers[call.second] = count;
      }
    }
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail(std::string_view what) const {
    throw Error(fmt::format("{}, line {}: {}; check that valgrind ran to its end and that the disk has room",
                            label_, line_number_, what));
  }

  template <typename Whole>
  Whole whole(std::string_view field) const {
    Whole value = 0;
    const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
    if (error != std::errc{} || end != field.data() + field.size()) {
      fail("expected a count");
    }
    return value;
  }

  void read_field(std::string_view key, std::string_view value) {
    if (key == "fl=" || key == "fi=" || key == "fe=") {
      place_.file = value == "???" ? "" : value;
    } else if (key == "fn=") {
      function_ = name_of(value, object_);
    } else if (key == "ob=") {
      object_ = value;
    } else if (key == "cob=") {
      called_object_ = value;
    } else if (key == "cfn=") {
      called_ = name_of(value, called_object_.empty() ? object_ : std::exchange(called_object_, {}));
    } else if (key == "calls=") {
      after_call_ = true;
    } else if (key == "cmd:") {
      file_.command = value;
    } else if (key == "desc:" && value.starts_with(" Trigger: ")) {
      file_.trigger = value.substr(std::string_view(" Trigger: ").size());
    } else if (key == "events:") {
      read_events(value);
    } else if (key == "summary:" || key == "totals:") {
      require_events();
      stated_total_ = static_cast<double>(whole<std::uint64_t>(next_cost_field(value)));
    }
  }

  // Callgrind calls a function without a symbol by its address, which differs from build to build.
  static std::string name_of(std::string_view symbol, const std::string& object) {
    if (symbol != "???" && !symbol.starts_with("0x")) {
      return plain_function_name(symbol);
    }
    return fmt::format("{}{}{})", unnamed_function, object.empty() ? "" : ", in ",
                       object.substr(object.rfind('/') + 1));
  }

  void read_events(std::string_view names) {
    events_.clear();
    for (auto name = next_cost_field(names); !name.empty(); name = next_cost_field(names)) {
      events_.emplace_back(name);
    }
    totals_.resize(events_.size());
    require_events();
  }

  void require_events() const {
    if (events_.empty() || events_.front() != "Ir") {
      fail("expected 'events: Ir' first");
    }
  }

  void read_call(std::string_view fields) {
    next_cost_field(fields);
    const std::string_view field = next_cost_field(fields);
    if (const auto count = field.empty() ? 0 : whole<std::uint64_t>(field); count > 0) {
      calls_[{called_, function_}] += static_cast<double>(count);
    }
  }

  void read_counts(std::string_view fields) {
    require_events();
    place_.line = whole<int>(next_cost_field(fields));
    std::size_t index = 0;
    for (auto field = next_cost_field(fields); !field.empty(); field = next_cost_field(fields), ++index) {
      if (index == events_.size()) {
        fail("more counts than events");
      }
      const auto count = static_cast<double>(whole<std::uint64_t>(field));
      totals_[index] += count;
      if (index == 0 && count > 0) {
        FunctionCost& cost = file_.costs.functions[function_];
        cost.instructions += count;
        cost.object = object_;
        cost.lines[place_] += count;
      }
    }
  }

  std::string_view label_;
  std::size_t line_number_ = 0;
  CostFile file_;
  std::vector<std::string> events_;
  std::vector<double> totals_;
  std::optional<double> stated_total_;
  std::string object_;
  std::string function_;
  std::string called_object_;
  std::string called_;
  std::map<std::pair<std::string, std::string>, double> calls_;  ///< By callee and caller.
  SourceLine place_;
  bool after_call_ = false;
};

}  // namespace

double Costs::instructions() const {
  const auto found = events.find("Ir");
  return found == events.end() ? 0 : found->second;
}

void Costs::add(const Costs& other, double weight) {
  for (const auto& [event, count] : other.events) {
    events[event] += count * weight;
  }
  for (const auto& [name, cost] : other.functions) {
    FunctionCost& sum = functions[name];
    sum.instructions += cost.instructions * weight;
    for (const auto& [place, count] : cost.lines) {
      sum.lines[place] += count * weight;
    }
    sum.object = cost.object;
    for (const auto& [caller, count] : cost.callers) {
      if ((sum.callers[caller] += count * weight) <= 0) {
        sum.callers.erase(caller);
      }
    }
    if (sum.instructions <= 0) {
      functions.erase(name);
    }
  }
}

CostFile parse_cost_file(std::istream& input, std::string_view label) {
  CostFileParser parser(label);
  for (std::string line; std::getline(input, line);) {
    parser.read(line);
  }
  return std::move(parser).finish();
}

std::string plain_function_name(std::string_view symbol) {
  for (const std::string_view suffix : {" [clone .", "@", ".isra.", ".constprop.", ".part.", ".cold",
                                        ".llvm.", ".lto_priv.", ".localalias"}) {
    const std::size_t start = symbol.find(suffix);
    if (start == 0 || start == std::string_view::npos) {
      continue;
    }
    // In Dart's "Cache.coldStart" or "_parse@1234.helper", the suffix is part of a real name.
    const std::string_view rest = symbol.substr(start + suffix.size());
    const bool real_name = (suffix == ".cold" && !rest.empty() && rest.front() != '.') ||
                           (suffix == "@" && !rest.empty() && rest.front() >= '0' && rest.front() <= '9');
    if (!real_name) {
      symbol = symbol.substr(0, start);
    }
  }
  return std::string(symbol);
}

}  // namespace tandem
