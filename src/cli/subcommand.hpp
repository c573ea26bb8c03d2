#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "project/job_option.hpp"

namespace tandem {

struct Option {
  std::string name;   ///< With its dashes: "--threshold". Underscores may be typed for the inner dashes.
  std::string value;  ///< What help calls the value: "PERCENT". Empty for a flag.
  std::string help;
  std::string alias;                  ///< A one-letter form: "-B".
  const JobOption* of_job = nullptr;  ///< If set, its values also go into `Arguments::settings`.
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& second);

/// A parsed command line. Options are asked for by their `name`.
struct Arguments {
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> operands;
  JobSettings settings;

  bool has(const std::string& name) const { return options.contains(name); }
  /// The last one given.
  std::optional<std::string> value(const std::string& name) const;
  std::vector<std::string> values(const std::string& name) const;
  /// Throws UsageError if it was not given.
  std::string required(const std::string& name) const;
  /// Throws UsageError for a value outside the limits.
  std::optional<std::uint64_t> whole(const std::string& name, std::uint64_t least, std::uint64_t most) const;
};

struct Subcommand {
  std::string name;
  std::string operands;  ///< For help: "'OLD' 'NEW' ['MORE'...]". Empty if it takes none.
  std::string summary;
  Options options;
  ExitStatus (*run)(const Arguments&) = nullptr;
  bool internal = false;     ///< Called by the CMake modules, so left out of help.
  bool single_dash = false;  ///< Long options may also be typed with one dash.
};

/// A constant of this type in a subcommand's file adds it to the driver.
struct Registration {
  explicit Registration(Subcommand (*describe)()) noexcept;
};

/// Sorted by name. Help, the manual page and shell completion are all made from this.
std::vector<Subcommand> subcommands();

/// Parses the words after the program's name and runs the subcommand that they name.
ExitStatus dispatch(std::span<const std::string> words);

}  // namespace tandem
