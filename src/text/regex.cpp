// Compiled alone: Boost.Regex is slow to compile.
#include "text/regex.hpp"

#include <fmt/core.h>

#include <boost/regex.hpp>

#include "model/error.hpp"
#include "text/strings.hpp"

namespace tandem {

struct Regex::Compiled {
  std::string pattern;
  boost::regex expression;

  /// Searches from `from`; what lies before it still counts for ^, \b and lookbehind.
  bool find(std::string_view text, std::size_t from, boost::cmatch& match) const {
    const char* begin = text.empty() ? "" : text.data();
    const auto flags = from == 0 ? boost::match_default : boost::match_prev_avail;
    try {
      return boost::regex_search(begin + from, begin + text.size(), match, expression, flags, begin);
    } catch (const std::runtime_error&) {
      throw Error(
          fmt::format("the pattern '{}' takes too long on '{}'; remove its nested repeats or anchor it",
                      pattern, excerpt(text)));
    }
  }
};

namespace {

Regex::Captures captures_of(const boost::cmatch& match) {
  Regex::Captures captures;
  captures.reserve(match.size());
  for (const auto& group : match) {
    captures.push_back(group.matched ? std::string_view(group.first, group.second) : std::string_view());
  }
  return captures;
}

}  // namespace

Regex::Regex(std::string_view pattern, std::string_view what) {
  try {
    const std::string text(pattern);
    compiled_ = std::make_shared<const Compiled>(Compiled{text, boost::regex(text)});
  } catch (const std::runtime_error& error) {
    const std::string_view reason = error.what();
    throw UsageError(fmt::format("{} '{}' is not a valid regular expression: {}", what, pattern,
                                 trimmed(reason.substr(0, reason.find("The error occurred")))));
  }
}

bool Regex::search(std::string_view text) const {
  boost::cmatch match;
  return compiled_->find(text, 0, match);
}

std::optional<Regex::Captures> Regex::captures(std::string_view text) const {
  boost::cmatch match;
  return compiled_->find(text, 0, match) ? std::optional(captures_of(match)) : std::nullopt;
}

std::vector<Regex::Captures> Regex::all_captures(std::string_view text) const {
  std::vector<Captures> all;
  boost::cmatch match;
  for (std::size_t from = 0; (from == 0 || from < text.size()) && compiled_->find(text, from, match);) {
    all.push_back(captures_of(match));
    const auto end = text.empty() ? 0 : static_cast<std::size_t>(match[0].second - text.data());
    from = std::max(end, from + 1);
  }
  return all;
}

std::size_t Regex::group_count() const { return compiled_->expression.mark_count(); }

std::optional<std::size_t> Regex::group_named(std::string_view name) const {
  const int index = compiled_->expression.get_named_subs()->get_id(name.data(), name.data() + name.size());
  return index > 0 ? std::optional<std::size_t>(index) : std::nullopt;
}

const std::string& Regex::pattern() const { return compiled_->pattern; }

std::string escape_regex(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    // No more than these: strict POSIX engines reject a needless backslash, and \< is a word boundary.
    if (std::string_view(R"(.[\()*+?{|^$)").find(c) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += c;
  }
  return escaped;
}

}  // namespace tandem
