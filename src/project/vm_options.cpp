#include "project/vm_options.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "text/numbers.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

using Words = std::vector<std::string>;

bool is_option(const std::string& word) { return word.starts_with('-'); }

bool chooses_collector(const std::string& word) {
  constexpr std::array collectors{"Serial", "Parallel",   "ParallelOld", "ConcMarkSweep",
                                  "G1",     "Shenandoah", "Z",           "Epsilon"};
  return std::ranges::any_of(collectors,
                             [&](const char* name) { return word == std::string("-XX:+Use") + name + "GC"; });
}

/// The size in an option such as -Xmx48m.
std::optional<double> heap_bytes(const std::string& word, std::string_view option) {
  if (!word.starts_with(option)) {
    return std::nullopt;
  }
  const std::string size = lower_case(word.substr(option.size()));
  const auto unit = size.empty() ? std::string::npos : std::string_view("kmgt").find(size.back());
  if (unit == std::string::npos) {
    return parse_number(size);
  }
  const auto number = parse_number(size.substr(0, size.size() - 1));
  return number ? std::optional(*number * std::pow(1024, unit + 1)) : std::nullopt;
}

bool contradicts(const std::string& earlier, const std::string& later) {
  const auto least = earlier.starts_with("-Xmn") ? heap_bytes(earlier, "-Xmn") : heap_bytes(earlier, "-Xms");
  const auto most = heap_bytes(later, "-Xmx");
  return (least && most && *least > *most) || (chooses_collector(earlier) && chooses_collector(later));
}

Words layered(Words words, const Words& later) {
  for (const auto& option : later) {
    std::erase_if(words, [&](const std::string& word) { return contradicts(word, option); });
    words.push_back(option);
  }
  return words;
}

/// Replaces the words that start the VM, with its options, by what `edit` makes of them.
template <class Edit>
void edit_vm(const Benchmark& benchmark, Side& side, const Edit& edit) {
  const auto& member = benchmark.member;
  if (side.launcher.empty() || (member && member->program_is_vm)) {
    Words& argv = side.command.argv;
    const auto end = member ? argv.end() - std::ssize(benchmark.program.args) : argv.begin() + 1;
    Words words = edit(Words(argv.begin(), end));
    words.insert(words.end(), end, argv.end());
    argv = std::move(words);
  } else {
    side.launcher = edit(side.launcher);
  }
  side.info.command = to_shell(side.full_command());
}

}  // namespace

void add_suite_vm_options(const Benchmark& benchmark, Side& side) {
  const auto& member = benchmark.member;
  if (!member || side.absent) {
    return;
  }
  edit_vm(benchmark, side, [&](Words vm) {
    // The VM may follow a wrapper such as taskset, so its own options are the ones at the end.
    const auto own = std::find_if_not(vm.rbegin(), vm.rend(), is_option).base();
    const Words options = layered(layered({}, member->vm_options), Words(own, vm.end()));
    vm.erase(own, vm.end());
    vm.insert(vm.end(), options.begin(), options.end());
    return vm;
  });
}

bool runs_on_vm(const Benchmark& benchmark, const Side& side) {
  return !side.launcher.empty() || benchmark.member;
}

void add_vm_options(const Benchmark& benchmark, const Words& options, Side& side) {
  edit_vm(benchmark, side, [&](Words vm) { return layered(std::move(vm), options); });
}

void add_harness_args(const Benchmark& benchmark, const Words& words, Side& side) {
  Words& argv = side.command.argv;
  if (benchmark.member) {
    const auto first = std::ssize(argv) - std::ssize(benchmark.program.args);
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      const auto pair = std::adjacent_find(argv.begin() + first, argv.end(), [&](auto& option, auto& value) {
        return option == words[i] && is_option(option) && !is_option(value) && !is_option(words[i + 1]);
      });
      argv.erase(pair, pair == argv.end() ? pair : pair + 2);
    }
  }
  argv.insert(argv.end(), words.begin(), words.end());
  side.info.command = to_shell(side.full_command());
}

}  // namespace tandem
