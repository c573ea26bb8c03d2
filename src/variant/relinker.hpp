#pragma once

#include <map>

#include "model/job.hpp"
#include "process/files.hpp"
#include "variant/link_command.hpp"

namespace tandem {

/// Whether two builds differ in nothing but their sources. Between flags, compilers or profiles, where the
/// code lies is part of what is compared.
bool differ_only_in_sources(const Build& first, const Build& second);

/// Links a side's program and the project's libraries again from the same object files, with padding of
/// seeded random sizes between them. The build's own files are only read.
class Relinker {
 public:
  /// The project and the build must outlive it.
  Relinker(const Project& project, const Build& build, Side side)
      : project_(project), build_(build), side_(std::move(side)) {}

  /// The side's command in that layout, which is linked when it is first asked for. Throws Error, saying why
  /// that cannot be done.
  const Command& command(int layout);

 private:
  struct Product {
    fs::path file;
    LinkCommand link;
    fs::path cache;  ///< The folder that keeps its layouts from run to run; empty if none does.
  };

  void find_products();
  void refuse_fixed_paths() const;
  fs::path root_of(int layout) const;
  fs::path copy_of(const Product& product, int layout) const;
  void link(const Product& product, int layout);
  std::vector<fs::path> paddings_for(const Product& product, int layout);
  fs::path padding(const Product& product, int number);
  void surround(const fs::path& root, const fs::path& file) const;

  const Project& project_;
  const Build& build_;
  Side side_;
  std::optional<TemporaryDirectory> scratch_;
  std::vector<Product> products_;
  std::map<int, Command> commands_;
  Seconds slowest_link_{};  ///< Zero until there has been one.
  std::string obstacle_;
};

}  // namespace tandem
