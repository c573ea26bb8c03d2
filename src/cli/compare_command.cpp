#include "cli/options.hpp"
#include "cli/output.hpp"
#include "variant/store.hpp"
#include "workflow/scan.hpp"

namespace tandem {
namespace {

ExitStatus compare_command(const Arguments& arguments) {
  const bool is_declared = arguments.has("--build-dir") || arguments.has("--old") || arguments.has("--new");
  const CompareRequest request{arguments.operands, sharded_settings(arguments), arguments.values("--versus")};
  const Scan scan(arguments.values("--parameter"), request);
  const bool scans = arguments.has("--parameter");
  check_outputs(arguments);
  const auto workshop = open_workshop(arguments);
  if (!is_declared && scans && request.operands.size() == 1 && request.versus.empty()) {
    return publish(compare_job(*workshop, scan.as_sides()), arguments);
  }
  const auto plan = is_declared ? std::optional(open_fresh_plan(arguments)) : std::nullopt;
  const Versions versions{arguments.value("--old"), arguments.value("--new"),
                          arguments.value("--build-type")};
  const auto compare = [&](const CompareRequest& one) {
    return plan ? compare_declared(*workshop, *plan, one, versions)
                : compare_job(*workshop, job_to_compare(one));
  };
  const ExitStatus status = publish(scans ? scan.run(compare) : compare(request), arguments);
  if (plan) {
    Store(plan->project).prune();
  }
  return status;
}

const Registration compare_registration([] {
  const Options own{
      {"--old", "REF", "With -B: the old commit (default: the baseline)"},
      {"--new", "REF", "With -B: the new commit (default: the working tree)"},
      {"--build-type", "CONFIG", "With -B: build in this configuration (default: the first of CONFIGS)"},
      {"--versus", "REGEX", "Make a side of one program's cases whose names match (repeatable)"},
      {"--parameter", "NAME=A,B,C", "Compare once for each value, which replaces {NAME} (repeatable)"}};
  return Subcommand{"compare", "'OLD' 'NEW' ['MORE'...] | -B BUILD [BENCHMARK [CASE]]",
                    "Compare command lines, or two versions of a declared benchmark",
                    plan_options() + own + job_flags() + output_options(), compare_command};
});

}  // namespace
}  // namespace tandem
