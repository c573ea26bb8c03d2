// What a case tells about itself while it is measured.
#include "schedule/track.hpp"

#include <algorithm>

namespace tandem {

Seconds Track::time_left() const {
  const int in_layouts = is_trying_layouts() ? layouts_->rounds_taken() : 0;
  const Seconds round = in_layouts > 0 ? (found_.spent - spent_before_layouts_) / in_layouts : quick_cost_;
  return wish() ? rounds_left_ * round : Seconds(0);
}

const Series* Track::main_gate() const {
  const auto weight = [](const Series& series) {
    const Verdict verdict = series.judgement.verdict;
    return std::tuple(series.gated, verdict == Verdict::regressed, verdict == Verdict::inconclusive,
                      verdict == Verdict::improved);
  };
  const auto gate = std::ranges::max_element(rounds_.series, {}, weight);
  const bool is_one_pair = subject_.sides.size() == 2 && !subject_.live_sides().empty();
  return is_one_pair && gate != rounds_.series.end() && gate->gated ? &*gate : nullptr;
}

std::optional<Verdict> Track::settled_move() const {
  const Series* gate = wish() || out_of_time_ ? nullptr : main_gate();
  return gate != nullptr && is_move(gate->judgement.verdict) ? std::optional(gate->judgement.verdict)
                                                             : std::nullopt;
}

std::optional<Standing> Track::standing() const {
  const Series* gate = main_gate();
  if (gate == nullptr || gate->quick.empty()) {
    return wish() ? std::optional(Standing{subject_.name}) : std::nullopt;
  }
  // With fixed rounds, or none left in the budget, the verdict comes only with the last look.
  if (!wish() && !out_of_time_ && !given_.policy.rounds) {
    const Verdict verdict = gate->judgement.verdict;
    const bool is_cleared = subject_.meets_no_change() && !is_move(verdict) && looks_unchanged(*gate);
    return Standing{subject_.name, is_cleared ? Verdict::unchanged : verdict, gate->judgement.change};
  }
  const auto& rounds = std::ssize(gate->layouts) >= least_layouts ? gate->layouts : gate->quick;
  return Standing{.case_name = subject_.name,
                  .change = std::ssize(gate->quick) >= least_rounds
                                ? judge(rounds, gate->rule, Look::interim).change
                                : std::nullopt};
}

}  // namespace tandem
