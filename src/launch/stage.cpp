#include "launch/stage.hpp"

#include <algorithm>
#include <functional>

namespace tandem {

Stage::Stage(const Job& measured, Executor& place)
    : job(measured), executor(place), traits(traits_of(job.harness)) {
  traits.selects = traits.selects && !job.policy.together;
  const bool all_identical =
      std::all_of(job.sides.begin() + 1, job.sides.end(), std::mem_fn(&Side::identical));
  for (const auto& side : job.sides) {
    const bool idle = side.absent || (all_identical && &side == job.sides.data());
    runners.push_back(idle ? nullptr : std::make_unique<Runner>(job, side, executor));
  }
}

}  // namespace tandem
