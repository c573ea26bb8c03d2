#include "measure/share.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "launch/runner.hpp"
#include "text/choices.hpp"

namespace tandem {
namespace {

/// FNV-1a: shards on different machines must agree, which std::hash does not promise.
std::size_t stable_hash(const std::string& text) {
  std::uint32_t hash = 2166136261U;
  for (const char c : text) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  }
  return hash;
}

/// The second case called "a" is "a #2", and is selected as "a". `start` matches what comes before it.
std::string pattern_of_case(const std::string& name, const char* start) {
  static const Regex marked("(?s)^(.*?)( #[0-9]+)?$");
  const auto parts = marked.captures(name);
  return name.empty() || !parts
             ? ""
             : fmt::format("{}{}({})?(/|$)", start, escape_regex((*parts)[1]), (*parts)[2]);
}

}  // namespace

Share::Share(const Job& job)
    : job_(job),
      traits_(traits_of(job.harness)),
      pattern_(job.narrowing.pattern, "TANDEM_FILTER"),
      named_(pattern_of_case(job.narrowing.case_name, "^")) {}

bool Share::wants(const std::string& case_name) const {
  return !job_.narrowing.is_set() ||
         (pattern_.search(job_.name + "/" + case_name) && named_.search(case_name));
}

std::vector<std::string> Share::narrow(std::vector<std::string>& selectors) {
  if (traits_.selects_by_name &&
      std::ranges::none_of(selectors, [&](const std::string& selector) { return named_.search(selector); })) {
    named_ = Regex(pattern_of_case(job_.narrowing.case_name, "(^|/)"));
  }
  std::vector<std::string> left_out;
  std::erase_if(selectors, [&](const std::string& selector) {
    const bool tells_name = traits_.measures_process || (traits_.selects_by_name && !selector.empty());
    const std::string& name = traits_.measures_process ? job_.name : selector;
    const bool is_unwanted = tells_name && !wants(name);
    left_out.insert(left_out.end(), is_unwanted ? 1 : 0, name);
    return is_unwanted;
  });
  return left_out;
}

/// Deals the sorted selectors round the shards, starting at a place that differs between benchmarks. Those
/// that the last side lacks go with the first.
void Share::keep_own_shard(std::vector<std::string>& selectors, const std::set<std::string>& newest) const {
  const Shard shard = job_.policy.shard;
  std::vector<std::string> dealt;
  std::ranges::copy_if(selectors, std::back_inserter(dealt),
                       [&](const std::string& one) { return newest.contains(one); });
  std::ranges::sort(dealt);
  const std::size_t start = stable_hash(job_.name);
  std::erase_if(selectors, [&](const std::string& selector) {
    const auto place =
        newest.contains(selector) ? std::ranges::lower_bound(dealt, selector) - dealt.begin() : 0;
    return static_cast<int>((start + static_cast<std::size_t>(place)) %
                            static_cast<std::size_t>(shard.count)) +
               1 !=
           shard.index;
  });
}

Prospect prospect_of(const Job& job, Executor& executor) {
  // The cases may depend on it, and it is to run only once.
  if (!job.sides.back().steps.setup.empty()) {
    return {};
  }
  auto listing = Runner(job, job.sides.back(), executor).list();
  auto* selectors = std::get_if<std::vector<std::string>>(&listing);
  if (selectors == nullptr) {
    return {};
  }
  Share share(job);
  auto unwanted = share.narrow(*selectors);
  if (selectors->empty()) {
    return {.unwanted = std::move(unwanted)};
  }
  share.keep_own_shard(*selectors, {selectors->begin(), selectors->end()});
  return {.is_other_shards = selectors->empty()};
}

std::string describe_empty_shard(const Job& job) {
  return fmt::format("no case falls to shard {}/{}", job.policy.shard.index, job.policy.shard.count);
}

std::string describe_unwanted(const Job& job, const std::vector<std::string>& cases) {
  if (!job.narrowing.case_name.empty()) {
    const std::string& filter = job.harness.filter;
    throw UsageError(
        (filter.empty() ? "" : fmt::format("FILTER is '{}', which --filter replaces; ", filter)) +
        unknown_choice("case", job.narrowing.case_name, cases));
  }
  return fmt::format("no case matches TANDEM_FILTER, '{}'; it is searched in names such as {}/{}",
                     job.narrowing.pattern, job.name, cases.front());
}

}  // namespace tandem
