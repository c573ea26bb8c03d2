#include "project/job_option.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <random>

#include "model/host.hpp"
#include "process/system.hpp"

namespace tandem {

void JobSettings::apply_to(Job& job) const {
  std::optional<std::string> fault;
  for (const auto& [option, given] : given_) {
    try {
      option->apply(job, given);
    } catch (const UsageError& error) {
      fault = fault.value_or(error.what());
    }
  }
  if (fault) {
    throw UsageError(*fault);
  }
}

void JobSettings::apply_to_sides(Job& job) const {
  Job trial{.sides = job.sides};
  apply_to(trial);
  job.sides = std::move(trial.sides);
}

std::vector<std::string> JobSettings::words() const {
  std::vector<std::string> words;
  for (const auto& [option, given] : given_) {
    for (const std::string& value : given.values) {
      words.push_back(option->flag);
      words.insert(words.end(), option->takes == Takes::nothing ? 0 : 1, value);
    }
  }
  return words;
}

JobSettings JobSettings::rewritten(const std::function<std::string(const std::string&)>& rewrite) const {
  JobSettings copy = *this;
  for (auto& [option, given] : copy.given_) {
    std::ranges::transform(given.values, given.values.begin(), rewrite);
  }
  return copy;
}

Job JobSettings::alone() const {
  Job job = new_job();
  apply_to(job);
  return job;
}

std::vector<std::string> flags_of(const Job& job) {
  std::vector<std::string> words;
  for (const JobOption& option : job_options()) {
    for (const auto& value : option.flag.empty() ? std::vector<std::string>() : option.print(job)) {
      words.push_back(option.flag);
      words.insert(words.end(), option.takes == Takes::nothing ? 0 : 1, value);
    }
  }
  return words;
}

Job new_job() { return {.policy = {.seed = std::random_device()()}}; }

void require_core(const Job& job) {
  if (!job.policy.core || !job.device.empty()) {
    return;
  }
  if (const auto cores = allowed_cores(); std::ranges::count(cores, *job.policy.core) == 0) {
    throw UsageError(
        fmt::format("core {} is not available; this process may use {} cores, numbered from {} to {}, so "
                    "choose one of those",
                    *job.policy.core, cores.size(), cores.front(), cores.back()));
  }
  if (!abilities().pinning) {
    throw UsageError("this system cannot pin a program to a core; leave out CORE (--core)");
  }
}

}  // namespace tandem
