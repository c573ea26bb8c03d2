#pragma once

#include "executor/executor.hpp"
#include "model/job.hpp"
#include "model/progress.hpp"
#include "model/results.hpp"
#include "sampling/findings.hpp"

namespace tandem {

/// Measures the job's sides against its first and returns one BenchmarkRun with its comparisons.
/// A failing benchmark or device becomes `error` rows. An interrupt returns what was finished, marked as
/// interrupted; the next waiting call throws again. Throws UsageError for a job that makes no sense.
Results measure(const Job& job, Executor& executor, const OnProgress& on_progress = {});

/// The results of a job that could not be measured at all: one `error` or `skipped` row for each new side.
Results unmeasured(const Job& job, Verdict verdict, const Failure& why);

}  // namespace tandem
