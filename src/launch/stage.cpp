#include "launch/stage.hpp"

namespace tandem {

Stage::Stage(const Job& measured, Executor& place)
    : job(measured), executor(place), traits(traits_of(job.harness)) {
  traits.selects = traits.selects && !job.policy.together;
  for (const auto& side : job.sides) {
    runners.push_back(side.absent ? nullptr : std::make_unique<Runner>(job, side, executor));
  }
}

}  // namespace tandem
