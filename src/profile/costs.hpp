#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace tandem {

/// How the name of code without a symbol begins.
inline constexpr std::string_view unnamed_function = "(no symbol";

struct SourceLine {
  std::string file;  ///< Empty without debug information.
  int line = 0;

  bool operator<(const SourceLine& other) const {
    return std::tie(line, file) < std::tie(other.line, other.file);
  }
};

/// The instructions that a function ran itself, with what was inlined into it and without its callees.
struct FunctionCost {
  double instructions = 0;
  std::map<SourceLine, double> lines;
  // Only Callgrind tells these.
  std::string object;                     ///< The program or library that holds it.
  std::map<std::string, double> callers;  ///< What each one's calls of it cost, with all below.
};

/// What Valgrind counted.
struct Costs {
  std::map<std::string, double> events;  ///< Totals, by Valgrind's names: Ir, Bcm, D1mr and so on.
  std::map<std::string, FunctionCost> functions;

  double instructions() const;

  /// Adds `weight` times the other costs. Functions that cancel out are dropped.
  void add(const Costs& other, double weight = 1);
};

/// One file of Cachegrind's, or one dump of Callgrind's.
struct CostFile {
  std::string command;
  std::string trigger;  ///< What made Callgrind write this dump.
  Costs costs;
};

/// Reads Cachegrind's format, and Callgrind's when written without compression. Throws Error, naming the
/// label and the line, if the file is malformed, cut short or does not add up.
CostFile parse_cost_file(std::istream& input, std::string_view label);

/// The name without what compilers and linkers append, such as ".isra.0", "[clone .cold]" or "@@GLIBC_2.2".
std::string plain_function_name(std::string_view symbol);

}  // namespace tandem
