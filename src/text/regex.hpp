#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tandem {

/// A regular expression in Perl syntax, over bytes. Copies are cheap.
/// Searching throws Error if the pattern backtracks without end on that text.
class Regex {
 public:
  /// The whole match, then each group, as views of the text. A group that took no part is empty.
  using Captures = std::vector<std::string_view>;

  /// Throws UsageError for a bad pattern, naming `what`, such as "--filter".
  explicit Regex(std::string_view pattern, std::string_view what = "the pattern");

  /// Whether it matches anywhere in the text.
  bool search(std::string_view text) const;

  /// Of the first match.
  std::optional<Captures> captures(std::string_view text) const;

  /// Of every match, from left to right.
  std::vector<Captures> all_captures(std::string_view text) const;

  std::size_t group_count() const;

  /// The place in Captures of the group written (?<name>...).
  std::optional<std::size_t> group_named(std::string_view name) const;

  const std::string& pattern() const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// A pattern that matches this text literally, in Perl and in POSIX extended syntax.
std::string escape_regex(std::string_view text);

}  // namespace tandem
