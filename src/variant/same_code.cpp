#include "variant/same_code.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <fstream>
#include <vector>

namespace tandem {
namespace {

/// A part of a file, and where it is loaded.
struct LoadedPart {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::optional<std::uint64_t> offset;  ///< Absent if only the size counts.
};

template <typename Record>
bool read_record(std::ifstream& in, std::uint64_t offset, Record& record) {
  return in.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(&record), sizeof record)
      .good();
}

template <typename Header, typename Section>
std::vector<LoadedPart> loaded_sections(std::ifstream& in) {
  Header header{};
  std::vector<LoadedPart> parts;
  if (!read_record(in, 0, header) || header.e_type == ET_REL) {
    return {};
  }
  for (std::uint64_t index = 0; index < header.e_shnum; ++index) {
    Section section{};
    if (!read_record(in, header.e_shoff + index * header.e_shentsize, section)) {
      return {};
    }
    Elf32_Nhdr note{};
    const bool build_id = section.sh_type == SHT_NOTE && read_record(in, section.sh_offset, note) &&
                          note.n_type == NT_GNU_BUILD_ID;
    if ((section.sh_flags & SHF_ALLOC) != 0) {
      const bool has_content = section.sh_type != SHT_NOBITS && !build_id;
      parts.push_back({section.sh_addr, section.sh_size,
                       has_content ? std::optional<std::uint64_t>(section.sh_offset) : std::nullopt});
    }
  }
  if (!parts.empty()) {
    parts.push_back({.address = header.e_entry});
  }
  return parts;
}

std::vector<LoadedPart> loaded_parts(std::ifstream& in, std::uint64_t file_size) {
  constexpr int byte_order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  std::array<char, EI_NIDENT> ident{};
  std::vector<LoadedPart> parts;
  if (read_record(in, 0, ident) && std::memcmp(ident.data(), ELFMAG, SELFMAG) == 0 &&
      ident[EI_DATA] == byte_order) {
    parts = ident[EI_CLASS] == ELFCLASS64 ? loaded_sections<Elf64_Ehdr, Elf64_Shdr>(in)
                                          : loaded_sections<Elf32_Ehdr, Elf32_Shdr>(in);
  }
  in.clear();
  return parts.empty() ? std::vector<LoadedPart>{{0, file_size, 0}} : parts;
}

bool same_bytes(std::ifstream& first, std::ifstream& second, std::uint64_t size) {
  std::array<std::array<char, 16384>, 2> blocks;
  while (size > 0) {
    const auto count = static_cast<std::streamsize>(std::min<std::uint64_t>(size, blocks[0].size()));
    if (!first.read(blocks[0].data(), count) || !second.read(blocks[1].data(), count) ||
        !std::equal(blocks[0].begin(), blocks[0].begin() + count, blocks[1].begin())) {
      return false;
    }
    size -= static_cast<std::uint64_t>(count);
  }
  return true;
}

}  // namespace

bool same_code(const fs::path& first, const fs::path& second) {
  if (!fs::is_regular_file(first) || !fs::is_regular_file(second)) {
    return false;
  }
  std::ifstream left(first, std::ios::binary);
  std::ifstream right(second, std::ios::binary);
  return std::ranges::equal(loaded_parts(left, fs::file_size(first)),
                            loaded_parts(right, fs::file_size(second)),
                            [&](const LoadedPart& a, const LoadedPart& b) {
                              if (a.address != b.address || a.size != b.size) {
                                return false;
                              }
                              if (!a.offset || !b.offset) {
                                return !a.offset && !b.offset;
                              }
                              left.seekg(static_cast<std::streamoff>(*a.offset));
                              right.seekg(static_cast<std::streamoff>(*b.offset));
                              return same_bytes(left, right, a.size);
                            });
}

}  // namespace tandem
