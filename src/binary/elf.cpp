#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <utility>

#include "binary/executable.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

struct ElfMachine {
  unsigned number = 0;
  std::string_view narrow;  ///< Its name with 32-bit addresses.
  std::string_view wide;
};

constexpr std::array<ElfMachine, 9> elf_machines{{
    {EM_X86_64, "", "x86_64"},
    {EM_386, "i686", ""},
    {EM_AARCH64, "", "aarch64"},
    {EM_ARM, "arm", ""},
    {EM_RISCV, "riscv32", "riscv64"},
    {EM_PPC64, "", "ppc64"},
    {EM_PPC, "ppc", ""},
    {EM_S390, "", "s390x"},
    {EM_MIPS, "mips", "mips64"},
}};

constexpr std::uint64_t most_dynamic_entries = 4096;
constexpr std::size_t longest_elf_string = 16384;

/// Reads one class of ELF file, in either byte order.
template <class Header, class Section, class Segment, class Dynamic>
class ElfReader {
 public:
  ElfReader(std::ifstream& in, bool swapped) : in_(in), swapped_(swapped) {}

  Executable read() {
    const auto header = record<Header>(0);
    file_.damaged = !header;
    const Header top = header.value_or(Header{});
    for (const ElfMachine& machine : elf_machines) {
      if (machine.number == native(top.e_machine)) {
        file_.architecture = sizeof top.e_entry == 8 ? machine.wide : machine.narrow;
      }
    }
    file_.linked = native(top.e_type) != ET_REL;
    file_.entry = native(top.e_entry);
    file_.lists_sections = top.e_shoff != 0;
    const auto segments = table<Segment>(native(top.e_phoff), native(top.e_phnum));
    for (const Segment& segment : segments) {
      take_segment(segment, segments);
    }
    if (file_.lists_sections) {
      take_sections(top);
    }
    return std::move(file_);
  }

 private:
  void take_segment(const Segment& segment, const std::vector<Segment>& all) {
    const std::uint64_t type = native(segment.p_type);
    const std::uint64_t offset = native(segment.p_offset);
    if (type == PT_INTERP) {
      file_.loader = text(offset);
    } else if (type == PT_DYNAMIC && !std::exchange(has_dynamic_, true)) {
      take_dynamic(offset, all);
    } else if (type == PT_LOAD && !file_.lists_sections) {
      file_.parts.push_back(
          {native(segment.p_vaddr), native(segment.p_filesz), offset, (native(segment.p_flags) & PF_W) != 0});
    }
  }

  void take_sections(const Header& top) {
    const std::uint64_t start = native(top.e_shoff);
    // A file with 65,280 sections or more keeps their number in the first.
    const auto first = table<Section>(start, 1);
    const std::uint64_t count =
        top.e_shnum != 0 || first.empty() ? native(top.e_shnum) : native(first[0].sh_size);
    for (const Section& section : table<Section>(start, count)) {
      const std::uint64_t flags = native(section.sh_flags);
      const std::uint64_t type = native(section.sh_type);
      const std::uint64_t offset = native(section.sh_offset);
      if ((flags & SHF_ALLOC) == 0) {
        continue;
      }
      const bool build_id =
          type == SHT_NOTE &&
          native(record<Elf32_Nhdr>(offset).value_or(Elf32_Nhdr{}).n_type) == NT_GNU_BUILD_ID;
      file_.parts.push_back({native(section.sh_addr), native(section.sh_size),
                             type == SHT_NOBITS || build_id ? std::nullopt : std::optional(offset),
                             (flags & (SHF_WRITE | SHF_EXECINSTR)) == SHF_WRITE});
    }
  }

  void take_dynamic(std::uint64_t start, const std::vector<Segment>& segments) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
    std::uint64_t strings = 0;
    while (entries.size() < most_dynamic_entries) {
      const auto entry = record<Dynamic>(start + entries.size() * sizeof(Dynamic)).value_or(Dynamic{});
      if (entry.d_tag == DT_NULL) {
        break;
      }
      const auto [tag, value] = entries.emplace_back(native(entry.d_tag), native(entry.d_un.d_val));
      strings = tag == DT_STRTAB ? offset_of(value, segments) : strings;
    }
    for (const auto& [tag, value] : entries) {
      if (strings != 0 && tag == DT_NEEDED) {
        file_.libraries.push_back(text(strings + value));
      } else if (strings != 0 && (tag == DT_RUNPATH || tag == DT_RPATH)) {
        const std::string path = text(strings + value);
        const auto folders = split_fields(path, ':');
        file_.search_path.assign(folders.begin(), folders.end());
      }
    }
  }

  /// Zero if nothing is loaded at the address.
  std::uint64_t offset_of(std::uint64_t address, const std::vector<Segment>& segments) const {
    for (const Segment& segment : segments) {
      const std::uint64_t inside = address - native(segment.p_vaddr);
      if (native(segment.p_type) == PT_LOAD && inside < native(segment.p_filesz)) {
        return native(segment.p_offset) + inside;
      }
    }
    return 0;
  }

  template <class Record>
  std::optional<Record> record(std::uint64_t offset) {
    Record value{};
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(&value), sizeof value);
    return in_ ? std::optional(value) : std::nullopt;
  }

  template <class Record>
  std::vector<Record> table(std::uint64_t offset, std::uint64_t count) {
    std::vector<Record> records;
    while (records.size() < count) {
      const auto next = record<Record>(offset + records.size() * sizeof(Record));
      if (!next) {
        file_.damaged = true;
        break;
      }
      records.push_back(*next);
    }
    return records;
  }

  std::string text(std::uint64_t offset) {
    std::string start(longest_elf_string, '\0');
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(offset)).read(start.data(), std::ssize(start));
    return start.substr(0, start.find('\0'));
  }

  template <class Field>
  std::uint64_t native(Field field) const {
    auto bytes = std::bit_cast<std::array<char, sizeof field>>(field);
    if (swapped_) {
      std::reverse(bytes.begin(), bytes.end());
    }
    return std::bit_cast<Field>(bytes);
  }

  std::ifstream& in_;
  bool swapped_;
  bool has_dynamic_ = false;
  Executable file_;
};

}  // namespace

std::optional<Executable> read_executable(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  std::ifstream in(file, std::ios::binary);
  std::array<char, EI_NIDENT> identity{};
  if (!in.read(identity.data(), identity.size()) || std::string_view(identity.data(), SELFMAG) != ELFMAG) {
    return std::nullopt;
  }
  const bool swapped = (identity[EI_DATA] == ELFDATA2MSB) != (std::endian::native == std::endian::big);
  if (identity[EI_CLASS] == ELFCLASS32) {
    return ElfReader<Elf32_Ehdr, Elf32_Shdr, Elf32_Phdr, Elf32_Dyn>(in, swapped).read();
  }
  return ElfReader<Elf64_Ehdr, Elf64_Shdr, Elf64_Phdr, Elf64_Dyn>(in, swapped).read();
}

}  // namespace tandem
