// What a case tells about itself while it is measured.
#include "schedule/track.hpp"

#include <algorithm>

namespace tandem {
namespace {

/// This is asked after every launch, so a long series is read only at its end.
std::optional<double> change_so_far(const Series& gate) {
  constexpr std::size_t most_read = 256;
  if (std::ssize(gate.quick) < least_rounds) {
    return std::nullopt;
  }
  const std::span rounds(std::ssize(gate.layouts) >= least_layouts ? gate.layouts : gate.quick);
  return judge(rounds.last(std::min(rounds.size(), most_read)), gate.rule, Look::interim).change;
}

}  // namespace

/// Layouts that it has not begun yet are often the larger part.
Seconds Track::time_left() const {
  constexpr int usual_trial_rounds = 24;
  constexpr int usual_peek_rounds = 2;
  if (!wish()) {
    return {};
  }
  if (layouts_) {
    return rounds_left_ * (layouts_->rounds_taken() > 0 ? recent_cost_ : cost());
  }
  const int taken = rounds_.quick + rounds_.thorough;
  const Seconds round = taken > 0 ? found_.spent / taken : quick_cost_;
  if (given_.layouts == 0 || stays_as_built_ || !may_need_layouts()) {
    return rounds_left_ * round;
  }
  const Series* gate = main_gate();
  const bool stays = gate != nullptr && looks_unchanged(*gate, 0.5) && !given_.has_moves;
  const Seconds thorough = cost_at(pacing_->pace(RoundKind::confirmation));
  return rounds_left_ * round +
         (stays ? usual_peek_rounds * round : usual_trial_rounds * std::max(round, thorough));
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

std::optional<Standing> Track::standing() const {
  const Series* gate = main_gate();
  if (wish()) {
    return Standing{.case_name = subject_.name,
                    .change = gate != nullptr ? change_so_far(*gate) : std::nullopt};
  }
  if (subject_.sides.back().presence == Presence::failed) {
    return Standing{subject_.name, Verdict::error};
  }
  // With fixed rounds, or none left in the budget, the verdict comes only with the last look.
  if (gate == nullptr || gate->quick.empty() || out_of_time_ || given_.policy.rounds) {
    return std::nullopt;
  }
  const Verdict verdict = gate->judgement.verdict;
  const bool is_cleared = subject_.meets_no_change() && passes_brief_look(*gate);
  // An instrument's own pass may have failed a gate that is not timed.
  const bool knows_all_gates =
      std::ranges::count_if(rounds_.series, &Series::gated) == std::ssize(gating_.gates(subject_));
  if (!knows_all_gates && verdict != Verdict::regressed) {
    return std::nullopt;
  }
  return Standing{subject_.name, is_cleared ? Verdict::unchanged : verdict, gate->judgement.change};
}

}  // namespace tandem
