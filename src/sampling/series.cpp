#include "sampling/series.hpp"

namespace tandem {

void Case::restart() {
  series.clear();
  quick_rounds = 0;
  thorough_rounds = 0;
  dilution = 1;
}

void assess(Series& series, const Case& owner, Look look) {
  series.basis = Depth::quick;
  series.unconfirmed = false;
  const bool has_thorough = owner.thorough_rounds == 0 || !series.thorough.empty();
  const bool checked = series.gated && !series.rule.exact && owner.checks > 0 && has_thorough;
  Rule rule = series.rule;
  // Either kind of round can raise the alarm, so each gets half of the risk.
  rule.false_alarm_rate /= checked ? 2 : 1;
  if (checked && series.thorough.size() >= least_rounds) {
    series.judgement = judge(series.thorough, rule, look);
    if (series.judgement.verdict != Verdict::inconclusive) {
      series.basis = Depth::thorough;
      return;
    }
  }
  Rule diluted = rule;
  diluted.dilution = series.gated ? owner.dilution : 1;
  series.judgement = judge(series.quick, diluted, look);
  if (!checked) {
    return;
  }
  // The check starts as soon as there is a verdict to check, in case the budget ends before the floor on
  // rounds.
  const bool early = look == Look::interim && series.judgement.verdict == Verdict::inconclusive;
  const Verdict claim = early ? judge(series.quick, rule, Look::last).verdict : series.judgement.verdict;
  if (claim == Verdict::inconclusive) {
    return;
  }
  series.unconfirmed = std::ssize(series.thorough) < owner.checks || !supports(series.thorough, rule, claim);
  if (series.unconfirmed) {
    series.judgement.verdict = Verdict::inconclusive;
  }
}

}  // namespace tandem
