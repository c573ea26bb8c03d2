#include "explain/blame.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "profile/charging.hpp"
#include "profile/function_changes.hpp"
#include "profile/source_lines.hpp"
#include "text/function_names.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// Beyond this many, edits that no function is known to hold are too many to point at.
constexpr std::size_t most_guessed_edits = 5;

/// Each takes a run of addr2line.
constexpr std::size_t most_looked_up = 8;

/// Beside functions that moved, this many are shown that changed and did not.
constexpr std::size_t most_unmoved = 2;

/// The words of a line before its body or value, unless it is a statement.
void add_defined_names(std::string_view line, std::set<std::string>& names) {
  constexpr std::array statements{"if", "else", "for", "while", "switch", "return", "do", "case"};
  const std::string_view head = line.substr(0, line.find_first_of("{="));
  const auto words = identifiers_in(head);
  const bool is_call = head.size() == line.size() && trimmed(line).ends_with(");");
  if (words.size() > 1 && !is_call && std::ranges::count(statements, words.front()) == 0) {
    // A function's name is marked, so that a constructor does not claim all of its class.
    for (const std::string_view word : words) {
      names.emplace(word);
      names.insert(contains(head, "(") ? std::string(word) + "()" : "");
    }
  }
}

/// What the source calls the thing that changed.
std::string name_in_source(const ChangedFunction& function) {
  const std::string bare = function.data.empty() ? bare_name(function.name) : function.data;
  const auto words = identifiers_in(bare);
  return words.empty() ? "?" : std::string(words.back()) + (function.data.empty() ? "()" : "");
}

void add_once(std::vector<LineRange>& known, const std::vector<LineRange>& more) {
  std::ranges::copy_if(more, std::back_inserter(known),
                       [&](const LineRange& range) { return std::ranges::count(known, range) == 0; });
}

}  // namespace

const Blame::Diff& Blame::diff_of(std::size_t side, const Change* change) {
  Diff& diff = diffs_[side];
  if (change == nullptr || !job_.edits || std::exchange(diff.is_read, true)) {
    return diff;
  }
  diff.edits = job_.edits(side);
  std::set<std::string> changed;
  std::ranges::transform(change->functions, std::inserter(changed, changed.end()), name_in_source);
  for (const Edit& edit : diff.edits) {
    auto& names = diff.defined.emplace_back();
    for (const std::string& line : edit.text) {
      add_defined_names(line, names);
    }
    if (std::ranges::none_of(names, [&](const std::string& name) { return changed.contains(name); }) &&
        !std::ranges::all_of(edit.text,
                             [](const std::string& line) { return line.starts_with("#include"); })) {
      diff.unclaimed.push_back(edit.lines);
    }
  }
  return diff;
}

std::vector<LineRange> Blame::lines_by_name(const Diff& diff, const ChangedFunction& function) {
  const std::string name = name_in_source(function);
  std::vector<LineRange> lines;
  for (std::size_t index = 0; index < diff.edits.size() && !is_standard_function(function.name); ++index) {
    if (diff.defined[index].contains(name)) {
      lines.push_back(diff.edits[index].lines);
    }
  }
  return lines;
}

std::vector<LineRange> Blame::lines_by_address(const Diff& diff, const ChangedFunction& function) {
  const auto [entry, is_new] = sources_.try_emplace({function.file, function.address});
  if (is_new && !diff.edits.empty()) {
    entry->second = source_lines(function.file, function.address, function.size);
  }
  std::vector<LineRange> lines;
  for (const Edit& edit : diff.edits) {
    const LineRange& range = edit.lines;
    if (std::any_of(
            entry->second.lower_bound({"", range.first}), entry->second.lower_bound({"", range.last + 1}),
            [&](const SourceLine& place) { return ("/" + place.file).ends_with("/" + range.file); })) {
      lines.push_back(range);
    }
  }
  return lines;
}

std::vector<FunctionChange> Blame::rank(const Comparison& row, std::size_t side,
                                        std::vector<FunctionChange> moved, std::size_t most,
                                        const Costs& old_costs, const Costs& new_costs) {
  std::vector<FunctionChange> listed = std::move(moved);
  const std::size_t moved_count = listed.size();
  const Diff& diff = diff_of(side, row.reach.change.get());
  std::map<std::string, std::vector<const ChangedFunction*>> parts;  // a compiler may split or clone one
  for (const std::uint32_t index : row.reach.functions) {
    const ChangedFunction& function = row.reach.change->functions[index];
    parts[function.name].push_back(&function);
    auto own = std::ranges::find(listed, function.name, &FunctionChange::function);
    if (own == listed.end()) {
      own = listed.insert(own, counts_of(function.name, old_costs, new_costs));
    }
    own->changed = true;
    own->changed_data = own->changed_data.empty() ? function.data : own->changed_data;
    add_once(own->changed_lines, lines_by_name(diff, function));
  }
  const auto unmoved = listed.begin() + static_cast<std::ptrdiff_t>(moved_count);
  std::ranges::stable_sort(unmoved, listed.end(), std::greater{}, [](const FunctionChange& change) {
    return std::tuple(!change.changed_lines.empty(), !is_standard_function(change.function),
                      change.new_instructions);
  });
  // The standard templates that changed are already in their callers' counts.
  listed.erase(std::remove_if(unmoved, listed.end(),
                              [&](const auto& change) {
                                return moved_count > 0 && is_standard_function(change.function);
                              }),
               listed.end());
  listed.resize(std::min(listed.size(), moved_count > 0 ? moved_count + most_unmoved : most));
  std::ranges::stable_sort(listed, std::greater{}, &FunctionChange::changed);
  listed.resize(std::min(listed.size(), most));
  for (FunctionChange& change : std::span(listed).first(std::min(listed.size(), most_looked_up))) {
    for (const ChangedFunction* part : parts[change.function]) {
      add_once(change.changed_lines, lines_by_address(diff, *part));
    }
  }
  // Without debug information, an inlined function or a constant cannot be seen in the one that holds it.
  if (!listed.empty() && listed.front().changed && listed.front().changed_lines.empty() &&
      diff.unclaimed.size() <= most_guessed_edits) {
    listed.front().changed_lines = diff.unclaimed;
    listed.front().lines_guessed = !diff.unclaimed.empty();
  }
  for (FunctionChange& change : listed) {
    if (change.file.empty() && !change.changed_lines.empty() && !change.lines_guessed) {
      change.file = change.changed_lines.front().file;
      change.line = change.changed_lines.front().first;
    }
  }
  return listed;
}

}  // namespace tandem
