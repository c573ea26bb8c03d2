#include "binary/change/image.hpp"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <utility>

#include "model/error.hpp"

namespace tandem {
namespace {

using Role = Image::Role;

constexpr std::uint32_t packed_relocations = 19;  // SHT_RELR, which older C libraries do not name

/// By how a section's name begins.
constexpr std::array<std::pair<std::string_view, Role>, 19> roles{{
    {".plt", Role::stubs},
    {".iplt", Role::stubs},
    {".got", Role::slots},
    {".rodata", Role::data},
    {".data", Role::data},
    {".bss", Role::data},
    {".lrodata", Role::data},
    {".ldata", Role::data},
    {".lbss", Role::data},
    {".dynbss", Role::data},
    {".copyrel", Role::data},
    {".gcc_except_table", Role::handlers},
    {".eh_frame_hdr", Role::other},
    {".eh_frame", Role::frames},
    {".sframe", Role::other},
    {".interp", Role::other},
    {".tm_clone_table", Role::other},
    {".relro_padding", Role::other},
    {".stapsdt", Role::other},
}};

Role role_of(std::string_view name, const Elf64_Shdr& header) {
  for (const auto& [start, role] : roles) {
    if (name.starts_with(start)) {
      return role;
    }
  }
  if ((header.sh_flags & SHF_EXECINSTR) != 0) {
    return Role::code;
  }
  constexpr std::array contents{SHT_PROGBITS, SHT_NOBITS, SHT_INIT_ARRAY, SHT_FINI_ARRAY, SHT_PREINIT_ARRAY};
  return std::ranges::count(contents, header.sh_type) > 0 ? Role::list : Role::other;
}

}  // namespace

class Image::Reader {
 public:
  Reader(const fs::path& file, Image& image)
      : name_(file.filename().generic_string()), in_(file, std::ios::binary), image_(image) {}

  void read() {
    const auto top = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).front();
    image_.is_x86 = top.e_machine == EM_X86_64;
    image_.is_fixed = top.e_type == ET_EXEC;
    if (std::memcmp(top.e_ident, ELFMAG, SELFMAG) != 0 || top.e_ident[EI_CLASS] != ELFCLASS64 ||
        std::endian::native != std::endian::little || (!image_.is_x86 && top.e_machine != EM_AARCH64) ||
        (!image_.is_fixed && top.e_type != ET_DYN)) {
      fail("is not a program or library for x86-64 or AArch64");
    }
    headers_ = table<Elf64_Shdr>(top.e_shoff, top.e_shnum * sizeof(Elf64_Shdr));
    if (std::ranges::count(headers_, SHT_SYMTAB, &Elf64_Shdr::sh_type) == 0) {
      fail("is stripped");
    }
    take_sections(strings(top.e_shstrndx));
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == SHT_SYMTAB) {
        take_symbols(header);
      } else if (header.sh_type == SHT_DYNSYM) {
        take_shared(header);
      } else if (header.sh_type == packed_relocations) {
        take_packed(header);
      }
    }
    std::ranges::sort(image_.pointers, {}, &Pointer::place);
  }

 private:
  [[noreturn]] void fail(std::string_view what) const { throw Error(fmt::format("{} {}", name_, what)); }

  template <class Record>
  std::vector<Record> table(std::uint64_t offset, std::uint64_t bytes) {
    if (bytes > most_bytes - std::exchange(bytes_read_, bytes_read_ + bytes)) {
      fail(fmt::format("has over {} MiB of code, data and symbols", most_bytes >> 20));
    }
    std::vector<Record> records(bytes / sizeof(Record));
    in_.seekg(static_cast<std::streamoff>(offset));
    if (!in_.read(reinterpret_cast<char*>(records.data()), std::ssize(std::as_bytes(std::span(records))))) {
      fail("is cut short, or is not a program or library");
    }
    return records;
  }

  template <class Record>
  std::vector<Record> table(const Elf64_Shdr& header) {
    return table<Record>(header.sh_offset, header.sh_size);
  }

  template <class Records>
  const auto& entry(const Records& records, std::size_t index) const {
    if (index >= records.size()) {
      fail("is damaged");
    }
    return records[index];
  }

  std::span<const char> strings(std::size_t section) {
    auto& text = image_.names_.emplace_back(table<char>(entry(headers_, section)));
    if (text.empty() || text.back() != '\0') {
      fail("is damaged");
    }
    return text;
  }

  void take_sections(std::span<const char> names) {
    for (const Elf64_Shdr& header : headers_) {
      const bool is_empty = header.sh_type == SHT_NOBITS;
      // Each thread's zeros take no room among the addresses.
      if ((header.sh_flags & SHF_ALLOC) == 0 || header.sh_size == 0 ||
          (is_empty && (header.sh_flags & SHF_TLS) != 0)) {
        continue;
      }
      const std::string_view name = &entry(names, header.sh_name);
      const Role role = role_of(name, header);
      image_.sections.push_back({name, role, header.sh_addr, header.sh_size});
      if (role != Role::other && !is_empty) {
        image_.sections.back().bytes = table<std::uint8_t>(header);
      }
    }
    std::ranges::sort(image_.sections, {}, &Section::address);
    Address end = 0;
    for (const Section& section : image_.sections) {
      if (section.address < std::exchange(end, section.end()) ||
          (section.address | section.size) >> 48 != 0) {
        fail("is damaged");
      }
    }
  }

  static bool is_loaded(const Elf64_Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE &&
           ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
  }

  Symbol symbol_of(const Elf64_Sym& symbol, std::span<const char> names) const {
    const int type = ELF64_ST_TYPE(symbol.st_info);
    return {.name = &entry(names, symbol.st_name),
            .address = is_loaded(symbol) ? symbol.st_value : 0,
            .size = symbol.st_size,
            .is_function = type == STT_FUNC || type == STT_GNU_IFUNC};
  }

  void take_symbols(const Elf64_Shdr& header) {
    const auto names = strings(header.sh_link);
    std::string_view file;
    for (const Elf64_Sym& raw : table<Elf64_Sym>(header)) {
      Symbol symbol = symbol_of(raw, names);
      const int type = ELF64_ST_TYPE(raw.st_info);
      file = type == STT_FILE ? symbol.name : file;
      if (is_loaded(raw) && (symbol.is_function || type == STT_OBJECT)) {
        symbol.file = ELF64_ST_BIND(raw.st_info) == STB_LOCAL ? file : "";
        image_.symbols.push_back(symbol);
      }
    }
  }

  void take_shared(const Elf64_Shdr& header) {
    const auto names = strings(header.sh_link);
    for (const Elf64_Sym& raw : table<Elf64_Sym>(header)) {
      image_.shared.push_back(symbol_of(raw, names));
    }
    for (const Elf64_Shdr& other : headers_) {
      if (other.sh_type == SHT_RELA && (other.sh_flags & SHF_ALLOC) != 0) {
        std::ranges::for_each(table<Elf64_Rela>(other), [&](const auto& each) { take_relocation(each); });
      }
    }
  }

  void take_relocation(const Elf64_Rela& relocation) {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    const auto addend = static_cast<Address>(relocation.r_addend);
    if (type == 0 || type == (image_.is_x86 ? R_X86_64_COPY : R_AARCH64_COPY)) {
      return;
    }
    if (const Section* section = image_.section_at(relocation.r_offset);
        section != nullptr && section->role == Role::code) {
      fail("has code that the loader rewrites");
    }
    const Symbol& symbol = entry(image_.shared, ELF64_R_SYM(relocation.r_info));
    const bool is_address = image_.is_x86 ? type == R_X86_64_RELATIVE || type == R_X86_64_IRELATIVE
                                          : type == R_AARCH64_RELATIVE || type == R_AARCH64_IRELATIVE;
    if (is_address || symbol.address != 0) {
      image_.pointers.push_back({relocation.r_offset, symbol.address + addend});
    } else {
      // Without a name it tells where a thread's own variable is.
      image_.pointers.push_back(
          {relocation.r_offset, addend, symbol.name.empty() ? "(thread)" : symbol.name});
    }
  }

  /// An even entry is a place, and an odd one has a bit for each of the next 63.
  void take_packed(const Elf64_Shdr& header) {
    const auto take = [&](Address place) {
      if (const auto bytes = image_.bytes_at(place); bytes.size() >= sizeof place) {
        image_.pointers.push_back({place, number_in<Address>(bytes, 0)});
      }
    };
    Address next = 0;
    for (const auto word : table<std::uint64_t>(header)) {
      if (word % 2 == 0) {
        take(word);
        next = word + sizeof word;
        continue;
      }
      for (int bit = 1; bit < 64; ++bit, next += sizeof word) {
        if ((word >> bit & 1) != 0) {
          take(next);
        }
      }
    }
  }

  std::string name_;
  std::ifstream in_;
  Image& image_;
  std::vector<Elf64_Shdr> headers_;
  std::uint64_t bytes_read_ = 0;
};

Image::Image(const fs::path& file) { Reader(file, *this).read(); }

const Image::Section* Image::section_at(Address address) const {
  const auto next = std::ranges::upper_bound(sections, address, {}, &Section::address);
  return next != sections.begin() && address < std::prev(next)->end() ? &*std::prev(next) : nullptr;
}

std::span<const std::uint8_t> Image::bytes_at(Address address) const {
  const Section* section = section_at(address);
  return section == nullptr || section->bytes.empty()
             ? std::span<const std::uint8_t>()
             : std::span(section->bytes).subspan(address - section->address);
}

std::span<std::uint8_t> Image::bytes_at(Address address) {
  const auto bytes = std::as_const(*this).bytes_at(address);
  return {const_cast<std::uint8_t*>(bytes.data()), bytes.size()};
}

}  // namespace tandem
