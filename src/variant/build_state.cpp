#include "variant/build_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "text/strings.hpp"
#include "variant/store.hpp"

namespace tandem {
namespace {

std::set<fs::path> build_outputs(const Build& build) {
  std::set<fs::path> files;
  for (const auto& [name, target] : build.targets) {
    files.insert(target.file);
    files.insert(target.libraries.begin(), target.libraries.end());
  }
  std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
  return files;
}

/// The file's checksum, then its path.
std::string checksum_record(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  std::size_t sum = 0;
  while (in.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    sum = sum * 31 + std::hash<std::string_view>()({block.data(), static_cast<std::size_t>(in.gcount())});
  }
  return fmt::format("{} {}", sum, file.generic_string());
}

/// The file's size and time, then its path.
std::string time_record(const fs::path& file) {
  return stamp_of(fs::weakly_canonical(file)) + ":" + file.generic_string();
}

}  // namespace

bool BuildState::configured_for(const fs::path& source_dir) const {
  return read_bytes(folder_ / "sources") == source_dir.generic_string();
}

bool BuildState::last_build_was_cut_short() const { return read_bytes(folder_ / "state") == "building"; }

bool BuildState::configured_as(const std::string& identity) const {
  return read_bytes(folder_ / "identity") == identity;
}

bool BuildState::last_build_succeeded() const { return read_bytes(folder_ / "state") == "built"; }

bool BuildState::outputs_intact(const Build& build) const {
  return std::ranges::all_of(build_outputs(build), [&](const fs::path& file) {
    const auto recorded = read_bytes(checksum_file(file));
    return !recorded || recorded == checksum_record(file);
  });
}

void BuildState::forget_configuration() const { fs::remove(folder_ / "sources"); }

void BuildState::record_configuration(const fs::path& source_dir, const std::string& identity) const {
  write_atomically(folder_ / "identity", identity);
  write_atomically(folder_ / "sources", source_dir.generic_string());
}

void BuildState::begin_build() const { write_atomically(folder_ / "state", "building"); }

bool BuildState::end_build(const Build& build, bool succeeded) const {
  // Building one target can relink another that was recorded earlier.
  auto files = build_outputs(build);
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder_ / "checksums", missing)) {
    const auto record = read_bytes(entry.path()).value_or("");
    files.insert(record.substr(record.find(' ') + 1));
  }
  bool any_new = false;
  for (const auto& file : files) {
    const auto record = checksum_file(file);
    // A file that is missing has the earliest time there is.
    if (fs::last_write_time(file, missing) >= fs::last_write_time(record, missing)) {
      write_atomically(record, checksum_record(file));
      any_new = true;
    }
  }
  write_atomically(folder_ / "state", succeeded ? "built" : "failed");
  return any_new;
}

void BuildState::accept_output(const fs::path& file) const {
  write_atomically(checksum_file(file), checksum_record(file));
}

bool BuildState::outside_inputs_intact() const {
  return std::ranges::all_of(read_list(folder_ / "outside"), [](const std::string& record) {
    return record == time_record(text_after(record, ":").value_or(""));
  });
}

void BuildState::record_outside_inputs(const std::set<fs::path>& files) const {
  std::vector<std::string> records;
  std::ranges::transform(files, std::back_inserter(records), time_record);
  write_list(folder_ / "outside", records);
}

bool BuildState::needs_all() const { return fs::exists(folder_ / "needs-all"); }

void BuildState::record_need_for_all() const { write_atomically(folder_ / "needs-all", ""); }

bool BuildState::is_new_failure(const std::string& failure) const {
  return fs::create_directories(folder_ / "failures" / digest(failure));
}

fs::path BuildState::checksum_file(const fs::path& output) const {
  return folder_ / "checksums" / digest(output.generic_string());
}

}  // namespace tandem
