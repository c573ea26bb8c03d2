#include "profile/code_size.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <string_view>

#include "model/error.hpp"

namespace tandem {
namespace {

class ElfFile {
 public:
  ElfFile(const fs::path& path, std::ifstream input, bool swapped)
      : path_(path), input_(std::move(input)), size_(fs::file_size(path)), swapped_(swapped) {}

  template <typename Header, typename Section, typename Segment>
  std::uint64_t text_bytes() {
    const auto header = record<Header>(0, 0);
    const std::uint64_t sections_at = native(header.e_shoff);
    if (sections_at == 0) {
      return read_only_segments<Segment>(native(header.e_phoff), native(header.e_phnum));
    }
    // A file with 65,280 sections or more keeps their number in the first.
    const std::uint64_t count =
        header.e_shnum != 0 ? native(header.e_shnum) : native(record<Section>(sections_at, 0).sh_size);
    std::uint64_t bytes = 0;
    for (std::uint64_t index = 0; index < count; ++index) {
      const auto section = record<Section>(sections_at, index);
      const std::uint64_t flags = native(section.sh_flags);
      if ((flags & SHF_ALLOC) != 0 && ((flags & SHF_WRITE) == 0 || (flags & SHF_EXECINSTR) != 0)) {
        bytes += native(section.sh_size);
      }
    }
    return bytes;
  }

 private:
  template <typename Segment>
  std::uint64_t read_only_segments(std::uint64_t table, std::uint64_t count) {
    std::uint64_t bytes = 0;
    for (std::uint64_t index = 0; index < count; ++index) {
      const auto segment = record<Segment>(table, index);
      if (native(segment.p_type) == PT_LOAD && (native(segment.p_flags) & PF_W) == 0) {
        bytes += native(segment.p_filesz);
      }
    }
    return bytes;
  }

  template <typename Record>
  Record record(std::uint64_t table, std::uint64_t index) {
    Record value{};
    if (table > size_ || !input_.seekg(static_cast<std::streamoff>(table + index * sizeof value))
                              .read(reinterpret_cast<char*>(&value), sizeof value)) {
      throw Error(path_.string() + " is cut short or damaged, so its code size is unknown; build it again");
    }
    return value;
  }

  template <typename Field>
  std::uint64_t native(Field field) const {
    auto bytes = std::bit_cast<std::array<char, sizeof field>>(field);
    if (swapped_) {
      std::ranges::reverse(bytes);
    }
    return std::bit_cast<Field>(bytes);
  }

  const fs::path& path_;
  std::ifstream input_;
  std::uintmax_t size_;
  bool swapped_;
};

}  // namespace

std::optional<std::uint64_t> code_size(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  std::ifstream input(file, std::ios::binary);
  std::array<char, EI_NIDENT> identity{};
  if (!input.read(identity.data(), identity.size()) || std::string_view(identity.data(), SELFMAG) != ELFMAG) {
    return std::nullopt;
  }
  const bool swapped = (identity[EI_DATA] == ELFDATA2MSB) != (std::endian::native == std::endian::big);
  ElfFile elf(file, std::move(input), swapped);
  return identity[EI_CLASS] == ELFCLASS32 ? elf.text_bytes<Elf32_Ehdr, Elf32_Shdr, Elf32_Phdr>()
                                          : elf.text_bytes<Elf64_Ehdr, Elf64_Shdr, Elf64_Phdr>();
}

}  // namespace tandem
