// Compiled alone: Boost.JSON's headers are slow to compile.
#include <boost/json/value.hpp>
#include <boost/json/value_from.hpp>
#include <cmath>

#include "model/version.hpp"
#include "schema/fields.hpp"
#include "schema/results_json.hpp"
#include "text/json.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

namespace json = boost::json;

/// Adds fields to an object.
class FieldWriter {
 public:
  explicit FieldWriter(json::object& object) : object_(object) {}

  template <class Value>
  void operator()(const char* key, const Value& value) const {
    object_[key] = stored(value);
  }

  void operator()(const char* key, std::uint64_t number, AsText /*form*/) const {
    object_[key] = std::to_string(number);
  }

 private:
  static json::value stored(Seconds duration) { return duration.count(); }
  static json::value stored(Verdict verdict) { return json::string(to_string(verdict)); }
  static json::value stored(Schedule schedule) { return json::string(to_string(schedule)); }
  static json::value stored(View view) { return json::string(to_string(view)); }
  static json::value stored(Better better) { return better == Better::lower ? "lower" : "higher"; }

  static bool is_bounded(const Interval& interval) {
    return std::isfinite(interval.low) && std::isfinite(interval.high);
  }

  static json::value stored(const Interval& interval) {
    return is_bounded(interval) ? json::array{interval.low, interval.high} : json::value();
  }

  static json::value stored(Comparison row) {
    std::erase_if(row.narrowing, [](const IntervalStep& step) { return !is_bounded(step.interval); });
    json::object object;
    list_fields(row, FieldWriter(object));
    if (!row.failure) {
      object.stable_erase("failure");
    }
    const auto column = [&](auto member) {
      json::array values;
      for (const Round& round : row.rounds) {
        values.emplace_back(round.*member);
      }
      return values;
    };
    object["rounds"] = row.rounds.size();
    object["raw_rounds"] = {{"old", column(&Round::old_value)},
                            {"new", column(&Round::new_value)},
                            {"old_first", column(&Round::old_first)}};
    return object;
  }

  template <class Value>
  static json::value stored(const std::optional<Value>& value) {
    return value ? stored(*value) : json::value();
  }

  template <class Value>
  static json::value stored(const std::vector<Value>& values) {
    json::array items;
    for (const Value& value : values) {
      items.push_back(stored(value));
    }
    return items;
  }

  template <class Value>
  static json::value stored(const Value& value) {
    if constexpr (requires(FieldWriter & writer) { list_fields(value, writer); }) {
      json::object object;
      list_fields(value, FieldWriter(object));
      return object;
    } else {
      return json::value_from(value);
    }
  }

  json::object& object_;
};

}  // namespace

void write_results_json(std::ostream& out, const Results& results) {
  json::object document{{"format", results_format}, {"version", results_version}, {"tandem", driver_version}};
  list_fields(results, FieldWriter(document));
  write_json(out, std::move(document));
}

}  // namespace tandem
