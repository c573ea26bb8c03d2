#include "launch/tracer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/error.hpp"
#include "process/system.hpp"

namespace tandem {
namespace {

constexpr unsigned char tracer_image[]{
#include "launch/tracer_bytes.inc"
};

void store_path(const fs::path& path, std::span<char> room) {
  path.generic_string().copy(room.data(), room.size() - 1);
}

}  // namespace

Tracer::Tracer(std::span<const ChangedFunction> functions)
    : image_("tandem-tracer", sizeof tracer_image), log_("tandem-trace", sizeof(trace::Log)) {
  std::ranges::copy(tracer_image, image_.bytes().begin());
  trace::Log& shared = log();
  for (std::uint32_t index = 0; index < functions.size(); ++index) {
    const bool starts_file = index == 0 || functions[index].file != functions[index - 1].file;
    if (index == trace::most_traps || (starts_file && shared.file_count == trace::most_files)) {
      throw Error(
          fmt::format("over {} functions or {} files have changed", trace::most_traps, trace::most_files));
    }
    if (starts_file) {
      trace::File& file = shared.files[shared.file_count++];
      store_path(functions[index].file, file.path);
      file.first = index;
    }
    shared.files[shared.file_count - 1].end = index + 1;
    shared.traps[index] = functions[index].address;
  }
}

void Tracer::attach(Launch& launch, const fs::path& report, bool takes_output) {
  if (!report.empty()) {
    const fs::path file = folder_.path() / "report";
    write_atomically(file, "");
    fs::remove(report);
    fs::create_symlink(file, report);
    store_path(file, log().report);
    store_path(folder_.path(), log().report_folder);
    log().takes_output = takes_output;
  }
  Environment& environment = launch.command.environment;
  const auto own =
      environment.contains("LD_AUDIT") ? environment["LD_AUDIT"] : environment_variable("LD_AUDIT");
  environment["LD_AUDIT"] = image_.path().generic_string() + (own ? ":" + *own : "");
  environment[trace::log_variable] = launch.guarded ? "" : log_.path().generic_string();
  if (launch.guarded) {
    static_assert(trace::log_descriptor == first_inherited_descriptor + 2);
    launch.inherited.insert(launch.inherited.end(), {report, log_.path()});
  }
}

std::span<const trace::Hit> Tracer::hits() const {
  return std::span(log().hits).first(std::min<std::size_t>(log().hit_count, trace::most_hits));
}

std::vector<fs::path> Tracer::loaded_files() const {
  std::vector<fs::path> paths;
  for (const trace::File& file : std::span(log().files).first(log().file_count)) {
    if (file.loaded) {
      paths.emplace_back(file.path.data());
    }
  }
  return paths;
}

}  // namespace tandem
