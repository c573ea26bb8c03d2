#include "measure/progress_meter.hpp"

#include <boost/test/unit_test.hpp>

#include "schedule/scheduler.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(progress_meter)

BOOST_AUTO_TEST_CASE(a_late_survey_keeps_the_count_of_the_rounds_and_a_pass_has_its_own) {
  Progress shown;
  const OnProgress show = [&](const Progress& progress) { shown = progress; };
  const Budget budget(Seconds(1e6));
  const Policy policy;
  const Gating gating(policy);
  ProgressMeter meter(show, budget);
  meter.show_survey({.cases = 9});
  BOOST_TEST((shown.cases == 9 && !shown.left));
  meter.show_rounds(Scheduler({}, gating), 3, Seconds(1));
  meter.show_survey({.cases = 9, .elapsed = Seconds(7)});
  BOOST_TEST((shown.cases == 3 && shown.elapsed == Seconds(7) && shown.left > Seconds(3)));
  meter.show_pass({.cases = 5, .decided = 2});
  BOOST_TEST((shown.cases == 5 && shown.decided == 2 && !shown.left));
}

BOOST_AUTO_TEST_SUITE_END()
