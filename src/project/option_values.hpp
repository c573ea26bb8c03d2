#pragma once

#include <optional>
#include <type_traits>

#include "project/job_option.hpp"

// The parts that the table in job_options.cpp is written with.

namespace tandem {

/// A kind of value: how it is read and written, and what help and CMake know about it.
template <class T>
struct ValueKind {
  std::string name;
  std::function<T(const std::string& text, const Given& given)> parse;
  std::function<std::string(const T&)> print;
  std::string pattern;  ///< See JobOption.
  std::string expected;
};

/// The part of a job that a member pointer belongs to.
template <class Part>
auto& part_of(auto& job) {
  if constexpr (std::is_same_v<Part, Policy>) {
    return job.policy;
  } else if constexpr (std::is_same_v<Part, HarnessSettings>) {
    return job.harness;
  } else {
    return job;
  }
}

template <class T>
std::vector<std::string> printed_values(const T& field, const ValueKind<T>& kind) {
  return {kind.print(field)};
}

template <class T>
std::vector<std::string> printed_values(const std::optional<T>& field, const ValueKind<T>& kind) {
  return field ? printed_values(*field, kind) : std::vector<std::string>();
}

template <class T>
std::vector<std::string> printed_values(const std::vector<T>& field, const ValueKind<T>& kind) {
  std::vector<std::string> texts;
  texts.reserve(field.size());
  for (const T& item : field) {
    texts.push_back(kind.print(item));
  }
  return texts;
}

/// An option without a value, which sets the field.
template <class Part>
JobOption option(const char* keyword, const char* flag, bool Part::*field, const std::string& help) {
  return {
      .keyword = keyword,
      .flag = flag,
      .help = help,
      .apply = [field](Job& job, const Given&) { part_of<Part>(job).*field = true; },
      .print =
          [field](const Job& job) { return std::vector<std::string>(part_of<Part>(job).*field ? 1 : 0); }};
}

/// An option with a value. If the field is a vector it takes many, which are added to those that it has.
template <class Part, class Field, class T>
JobOption option(const char* keyword, const char* flag, Field Part::*field, const ValueKind<T>& kind,
                 const std::string& help) {
  constexpr bool many = std::is_same_v<Field, std::vector<T>>;
  const auto apply = [field, kind](Job& job, const Given& given) {
    if constexpr (many) {
      for (const auto& text : given.values) {
        (part_of<Part>(job).*field).push_back(kind.parse(text, given));
      }
    } else {
      part_of<Part>(job).*field = kind.parse(given.values.back(), given);
    }
  };
  const auto print = [field, kind](const Job& job) {
    const auto values = printed_values(part_of<Part>(job).*field, kind);
    return values == printed_values(Part().*field, kind) ? std::vector<std::string>() : values;
  };
  return {keyword,       flag,  help, many ? Takes::many : Takes::one, kind.name, kind.pattern,
          kind.expected, apply, print};
}

}  // namespace tandem
