#include "executor/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "model/error.hpp"
#include "process/files.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr std::size_t tar_block = 512;

// Offsets and lengths of a header's fields, from POSIX's ustar format.
struct TarField {
  std::size_t offset;
  std::size_t length;
};
constexpr TarField tar_name{0, 100}, tar_size{124, 12}, tar_checksum{148, 8}, tar_magic{257, 6},
    tar_prefix{345, 155};
constexpr std::size_t tar_type = 156;

struct TarEntry {
  fs::path name;
  bool folder = false;
  std::string_view content;
};

[[noreturn]] void fail_damaged_archive() {
  throw Error("the archive from the device is damaged or cut short; check its tar and its free space");
}

std::string_view until_nul(std::string_view text) { return text.substr(0, text.find('\0')); }

std::string_view tar_text(std::string_view header, TarField field) {
  return until_nul(header.substr(field.offset, field.length));
}

std::size_t tar_number(std::string_view digits, int base) {
  digits = trimmed(digits);
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    fail_damaged_archive();
  }
  return value;
}

void verify_tar_header(std::string_view header) {
  std::size_t sum = 0;
  for (std::size_t at = 0; at < tar_block; ++at) {
    sum += at - tar_checksum.offset < tar_checksum.length ? ' ' : static_cast<unsigned char>(header[at]);
  }
  if (sum != tar_number(tar_text(header, tar_checksum), 8)) {
    fail_damaged_archive();
  }
}

/// Records read "<length> <key>=<value>\n", and the length counts all of that.
std::string_view pax_path(std::string_view records) {
  std::string_view path;
  while (!records.empty()) {
    const std::size_t space = records.find(' ');
    const std::size_t length = tar_number(records.substr(0, space), 10);
    if (length > records.size() || space >= length || length - space < 2) {
      fail_damaged_archive();
    }
    if (const auto record = records.substr(space + 1, length - space - 2); record.starts_with("path=")) {
      path = until_nul(record.substr(record.find('=') + 1));
    }
    records.remove_prefix(length);
  }
  return path;
}

std::string tar_header_name(std::string_view header) {
  const std::string name(tar_text(header, tar_name));
  const auto prefix = tar_text(header, tar_magic) == "ustar" ? tar_text(header, tar_prefix) : "";
  return prefix.empty() ? name : std::string(prefix) + "/" + name;
}

std::vector<TarEntry> read_tar_entries(std::string_view rest) {
  std::vector<TarEntry> entries;
  std::string_view long_name;
  while (rest.size() >= tar_block) {
    const std::string_view header = rest.substr(0, tar_block);
    if (header.find_first_not_of('\0') == std::string_view::npos) {
      return entries;
    }
    verify_tar_header(header);
    const std::size_t size = tar_number(tar_text(header, tar_size), 8);
    const std::string_view content = rest.substr(tar_block, size);
    rest.remove_prefix(std::min(rest.size(), tar_block + (size + tar_block - 1) / tar_block * tar_block));
    const char type = header[tar_type];
    if (type == 'L' || type == 'x') {
      long_name = type == 'L' ? until_nul(content) : pax_path(content);
    } else if (type != 'g' && type != 'K') {
      const std::string name = long_name.empty() ? tar_header_name(header) : std::string(long_name);
      if (type != '0' && type != '\0' && type != '5') {
        throw Error(
            fmt::format("the archive from the device holds '{}', which is not a plain file or folder; "
                        "keep links out of that folder",
                        excerpt(name)));
      }
      entries.push_back({name, type == '5' || name.ends_with('/'), content});
      long_name = {};
    }
  }
  fail_damaged_archive();
}

bool stays_inside(const fs::path& name, fs::path place) {
  return name.is_relative() && std::all_of(name.begin(), name.end(), [&](const fs::path& part) {
           std::error_code absent;
           return part != ".." && !fs::is_symlink(place /= part, absent);
         });
}

}  // namespace

void extract_archive(std::string_view archive, const fs::path& destination) {
  const std::vector<TarEntry> entries = read_tar_entries(archive);
  for (const auto& entry : entries) {
    // A file called "." would be written beside the destination before it failed to replace it.
    const bool is_destination = !entry.folder && (entry.name.empty() || entry.name.lexically_normal() == ".");
    if (is_destination || !stays_inside(entry.name, destination)) {
      throw Error(
          fmt::format("the archive from the device holds '{}', which leads outside {}; check the device",
                      excerpt(entry.name.generic_string()), destination.generic_string()));
    }
  }
  std::error_code error;
  fs::create_directories(destination, error);
  for (auto entry = entries.begin(); !error && entry != entries.end(); ++entry) {
    const fs::path place = (destination / entry->name).lexically_normal();
    if (entry->folder) {
      fs::create_directories(place, error);
    } else {
      write_atomically(place, entry->content);
    }
  }
  if (error) {
    throw Error(fmt::format("cannot extract into {}: {}; check permissions and free space",
                            destination.generic_string(), error.message()));
  }
}

}  // namespace tandem
