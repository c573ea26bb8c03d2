#include <fmt/core.h>

#include <boost/crc.hpp>
#include <map>

#include "model/error.hpp"
#include "pgo/gcda.hpp"
#include "pgo/toolchain.hpp"
#include "process/files.hpp"

namespace tandem {
namespace {

/// By default GCC identifies a static function by its source's path, which differs between the two builds
/// for a generated source, and between checkouts for all. This numbers the functions instead.
constexpr const char* number_functions = "--param=profile-func-internal-id=1";

class GccToolchain : public Toolchain {
 public:
  explicit GccToolchain(const std::string& version)
      : version_(version.substr(0, version.find('.', version.find('.') + 1))) {}

  PgoFlags instrument_flags(const fs::path& /*stray_dir*/) const override {
    return {{"-fprofile-generate", "-fprofile-update=prefer-atomic", number_functions, "-w"},
            {"-fprofile-generate", "-w"}};
  }

  PgoFlags optimize_flags(bool hot_blocks) const override {
    // Counts do not add up when a thread outlives main or a call never returns; the correction allows that.
    PgoFlags flags{{"-fprofile-use", "-fprofile-correction", number_functions, "-Wno-error=coverage-mismatch",
                    "-Wno-missing-profile"},
                   {"-w"}};
    if (hot_blocks) {
      flags.compile.emplace_back("-fdump-tree-optimized-blocks-details-lineno");
      flags.link.push_back(flags.compile.back());
    }
    return flags;
  }

  Environment training_environment(const fs::path& folder) const override {
    return {{"GCOV_PREFIX", folder.generic_string()}, {"GCOV_PREFIX_STRIP", "0"}};
  }

  std::string profile_name(const std::string& variant) const override { return variant + "-profile"; }

  void collect(const fs::path& folder, const fs::path& tree, const fs::path& profile) const override {
    fs::create_directories(profile);
    for (const auto& file : files_under(folder, ".gcda")) {
      // Under the folder is the whole path of the object, as it was compiled.
      const auto compiled = fs::weakly_canonical(tree.root_path() / file.lexically_relative(folder));
      const auto object = compiled.lexically_relative(fs::canonical(tree));
      if (*object.begin() != "..") {
        load(file);
        fs::copy_file(file, profile / gcda_name(object));
      }
    }
    if (fs::is_empty(profile)) {
      throw Error(fmt::format("no .gcda file was written in {}", folder.generic_string()));
    }
  }

  void merge(std::span<const WeightedProfile> parts, const fs::path& profile) const override {
    std::map<fs::path, std::vector<WeightedProfile>> by_object;
    for (const auto& part : parts) {
      for (const auto& file : files_under(part.path, ".gcda")) {
        by_object[file.filename()].push_back({file, part.weight});
      }
    }
    for (const auto& [name, files] : by_object) {
      Gcda total;
      for (const auto& file : files) {
        const Gcda part = load(file.path);
        naming(file.path, [&] { accumulate_gcda(total, part, file.weight); });
      }
      write_atomically(profile / name, serialize_gcda(total));
    }
  }

  ProfileContents check(const fs::path& profile) const override {
    if (!fs::exists(profile)) {
      throw Error(fmt::format("the profile {} does not exist", profile.generic_string()));
    }
    if (!fs::is_directory(profile)) {
      throw Error(fmt::format("{} is not a profile for GCC, which is a folder of .gcda files",
                              profile.generic_string()));
    }
    ProfileContents contents{.counts_copies = true};
    for (const auto& file : files_under(profile, ".gcda")) {
      contents.functions_run += load(file).functions_run();
    }
    if (contents.functions_run == 0) {
      throw Error(
          fmt::format("the profile {} is empty: it has no .gcda file with counts", profile.generic_string()));
    }
    return contents;
  }

 private:
  template <class Work>
  static void naming(const fs::path& file, const Work& work) {
    try {
      work();
    } catch (const Error& fault) {
      throw Error(fmt::format("{} {}", file.generic_string(), fault.what()));
    }
  }

  Gcda load(const fs::path& file) const {
    Gcda profile;
    naming(file, [&] {
      const auto bytes = read_bytes(file);
      if (!bytes) {
        throw Error("cannot be read");
      }
      profile = parse_gcda(*bytes);
      if (profile.gcc_version() != version_) {
        throw Error(
            fmt::format("is from GCC version {}, and this build uses {}", profile.gcc_version(), version_));
      }
    });
    return profile;
  }

  std::string version_;
};

}  // namespace

std::unique_ptr<Toolchain> make_gcc_toolchain(const std::string& version) {
  return std::make_unique<GccToolchain>(version);
}

std::string gcda_name(const fs::path& object) {
  // Flat, as GCC spells such names, because projects tell git to ignore folders called CMakeFiles.
  std::string name = fs::path(object).replace_extension(".gcda").generic_string();
  std::replace(name.begin(), name.end(), '/', '#');
  constexpr std::size_t longest = 200;
  if (name.size() <= longest) {
    return name;
  }
  boost::crc_32_type crc;
  crc.process_bytes(name.data(), name.size());
  return fmt::format("{:08x}{}", crc.checksum(), name.substr(name.size() - longest));
}

}  // namespace tandem
