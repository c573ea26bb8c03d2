#include "harness/versus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/error.hpp"
#include "text/regex.hpp"

namespace tandem {
namespace {

class Contestant : public Harness {
 public:
  Contestant(const Job& job, const Side& side)
      : inner_(make_harness(job.harness)), own_(side.versus, "--versus") {
    for (const Side& other : job.sides) {
      all_.emplace_back(other.versus, "--versus");
    }
  }

  Traits traits() const override { return inner_->traits(); }
  std::optional<Command> version_command(const Command& program) const override {
    return inner_->version_command(program);
  }
  void learn(const Source& version_output) override { inner_->learn(version_output); }
  std::optional<Command> list_command(const Command& program) const override {
    return inner_->list_command(program);
  }
  bool listing_succeeded(const Output& output) const override { return inner_->listing_succeeded(output); }
  std::optional<Seconds> own_sample_time(const Command& program) const override {
    return inner_->own_sample_time(program);
  }

  /// Where selectors do not tell the names of their cases, all of them always run.
  std::vector<std::string> parse_list(const Source& listing) override {
    std::vector<std::string> shown;
    selectors_.clear();
    for (const std::string& selector : inner_->parse_list(listing)) {
      if (const auto name = traits().selects_by_name ? shared_name(selector) : selector) {
        selectors_.emplace(*name, selector);
        shown.push_back(*name);
      }
    }
    if (shown.empty()) {
      throw Error(nothing_found());
    }
    return traits().selects_by_name ? shown : std::vector<std::string>{""};
  }

  Command command(const Command& program, const Request& request) const override {
    Request own = request;
    own.selectors.clear();
    for (const auto& [name, selector] : selectors_) {
      if (request.selectors.empty() || std::ranges::count(request.selectors, name) > 0) {
        own.selectors.push_back(selector);
      }
    }
    return inner_->command(program, own);
  }

  Observation parse(const Source& source) const override {
    Observation shown;
    for (CaseObservation& seen : inner_->parse(source)) {
      if (const auto name = shared_name(seen.name)) {
        seen.name = *name;
        seen.selector = traits().selects_by_name ? shared_name(seen.selector).value_or(*name) : "";
        shown.push_back(std::move(seen));
      }
    }
    if (shown.empty() && !traits().selects_by_name) {
      throw Error(nothing_found());
    }
    return shown;
  }

 private:
  std::string nothing_found() const {
    return fmt::format("has no case of its own that matches '{}'; correct --versus", own_.pattern());
  }

  /// Absent if the case is not this side's.
  std::optional<std::string> shared_name(const std::string& name) const {
    const auto found = own_.captures(name);
    const auto matches_more = [&](const Regex& other) {
      const auto theirs = other.captures(name);
      return theirs && theirs->front().size() > found->front().size();
    };
    if (!found || found->front().empty() || std::ranges::any_of(all_, matches_more)) {
      return std::nullopt;
    }
    const std::string_view match = found->front();
    return std::string(name).replace(static_cast<std::size_t>(match.data() - name.data()), match.size(), "*");
  }

  std::unique_ptr<Harness> inner_;
  Regex own_;
  std::vector<Regex> all_;
  std::map<std::string, std::string> selectors_;  ///< The program's own, by the name that is shown.
};

}  // namespace

std::unique_ptr<Harness> make_contestant(const Job& job, const Side& side) {
  return std::make_unique<Contestant>(job, side);
}

}  // namespace tandem
