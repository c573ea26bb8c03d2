// Compiled alone: Boost.JSON's headers are slow to compile.
#include "schema/samples_json.hpp"

#include <boost/json/value.hpp>

#include "text/json.hpp"

namespace tandem {

void write_samples_json(std::ostream& out, const Observation& observation) {
  namespace json = boost::json;
  json::array samples;
  json::array errors;
  json::array skipped;
  for (const CaseObservation& observed : observation) {
    for (const Sample& sample : observed.samples) {
      json::object entry{{"case", observed.name},
                         {"metric", sample.metric.name},
                         {"unit", sample.metric.unit},
                         {"better", sample.metric.better == Better::lower ? "lower" : "higher"},
                         {"values", json::array(sample.values.begin(), sample.values.end())}};
      if (sample.spread) {
        entry["deviation"] = sample.spread->deviation;
        entry["count"] = sample.spread->count;
      }
      samples.push_back(std::move(entry));
    }
    if (observed.status != CaseStatus::measured) {
      (observed.status == CaseStatus::failed ? errors : skipped)
          .push_back({{"case", observed.name}, {"message", observed.message}});
    }
  }
  write_json(out, {{"format", "tandem-samples"},
                   {"version", 1},
                   {"samples", std::move(samples)},
                   {"errors", std::move(errors)},
                   {"skipped", std::move(skipped)}});
}

}  // namespace tandem
