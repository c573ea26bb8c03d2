#include "executor/elf.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "text/strings.hpp"

namespace tandem {
namespace {

struct Architecture {
  unsigned elf_machine = 0;
  bool wide = false;
  std::string_view name;
  std::string_view runs_on;  ///< How the `uname -m` of the machines that run it may begin.
};

constexpr std::array<Architecture, 11> architectures{{
    {EM_X86_64, true, "x86_64", "x86_64 amd64 i686"},
    {EM_386, false, "i686", "x86_64 amd64 i386 i486 i586 i686"},
    {EM_AARCH64, true, "aarch64", "aarch64 arm64 armv8"},
    {EM_ARM, false, "arm", "aarch64 arm"},
    {EM_RISCV, true, "riscv64", "riscv64"},
    {EM_RISCV, false, "riscv32", "riscv"},
    {EM_PPC64, true, "ppc64", "ppc64"},
    {EM_PPC, false, "ppc", "ppc"},
    {EM_S390, true, "s390x", "s390x"},
    {EM_MIPS, true, "mips64", "mips64"},
    {EM_MIPS, false, "mips", "mips"},
}};

constexpr std::uint64_t most_dynamic_entries = 4096;

/// Reads fields of either class and byte order. Past the end of the file, everything is zero.
class ElfFile {
 public:
  explicit ElfFile(const fs::path& file) : in_(file, std::ios::binary) {
    valid = bytes(0, SELFMAG) == ELFMAG;
    wide = number(EI_CLASS, 1) == ELFCLASS64;
    big_endian_ = number(EI_DATA, 1) == ELFDATA2MSB;
  }

  std::uint64_t number(std::uint64_t offset, std::size_t size) {
    std::string field = bytes(offset, size);
    if (!big_endian_) {
      std::reverse(field.begin(), field.end());
    }
    std::uint64_t value = 0;
    for (const unsigned char byte : field) {
      value = value << 8 | byte;
    }
    return value;
  }

  std::uint64_t word_size() const { return wide ? 8 : 4; }

  /// The address-sized field that stands `index` such fields after the offset.
  std::uint64_t word(std::uint64_t offset, std::uint64_t index) {
    return number(offset + index * word_size(), word_size());
  }

  std::string text(std::uint64_t offset) {
    const std::string start = bytes(offset, 16384);
    return start.substr(0, start.find('\0'));
  }

  bool valid = false;
  bool wide = false;

 private:
  std::string bytes(std::uint64_t offset, std::size_t size) {
    std::string field(size, '\0');
    in_.clear();
    in_.seekg(static_cast<std::streamoff>(offset)).read(field.data(), static_cast<std::streamsize>(size));
    return field;
  }

  std::ifstream in_;
  bool big_endian_ = false;
};

struct ElfSegment {
  std::uint64_t type = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

std::vector<ElfSegment> read_segments(ElfFile& elf) {
  const std::uint64_t table = elf.word(offsetof(Elf64_Ehdr, e_entry), 1);
  const std::uint64_t stride = elf.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  const std::uint64_t count_at = elf.wide ? offsetof(Elf64_Ehdr, e_phnum) : offsetof(Elf32_Ehdr, e_phnum);
  std::vector<ElfSegment> segments(elf.number(count_at, 2));
  for (std::uint64_t at = table; auto& segment : segments) {
    segment = {elf.number(at, 4), elf.word(at, 1), elf.word(at, 2), elf.word(at, 4)};
    at += stride;
  }
  return segments;
}

void read_dynamic(ElfFile& elf, const std::vector<ElfSegment>& segments, std::uint64_t at, ElfNeeds& needs) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
  std::uint64_t strings = 0;
  for (std::uint64_t i = 0; i < most_dynamic_entries && elf.word(at, 2 * i) != DT_NULL; ++i) {
    const auto [tag, value] = entries.emplace_back(elf.word(at, 2 * i), elf.word(at, 2 * i + 1));
    for (const auto& segment : segments) {
      if (tag == DT_STRTAB && segment.type == PT_LOAD && value - segment.address < segment.size) {
        strings = value - segment.address + segment.offset;
      }
    }
  }
  for (const auto& [tag, value] : entries) {
    if (strings != 0 && tag == DT_NEEDED) {
      needs.libraries.push_back(elf.text(strings + value));
    } else if (strings != 0 && (tag == DT_RUNPATH || tag == DT_RPATH)) {
      const std::string path = elf.text(strings + value);
      const auto folders = split_fields(path, ':');
      needs.search_path.assign(folders.begin(), folders.end());
    }
  }
}

std::optional<fs::path> find_own_library(const std::string& name, const fs::path& user,
                                         const ElfNeeds& needs) {
  for (std::string folder : needs.search_path) {
    std::error_code ignored;
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin)) {
        folder.replace(0, origin.size(), fs::canonical(user, ignored).parent_path().string());
      }
    }
    const fs::path candidate = (fs::path(folder) / name).lexically_normal();
    const bool of_system =
        candidate.string().starts_with("/usr/lib") || candidate.string().starts_with("/lib");
    const auto found = of_system || contains(name, "/") ? std::nullopt : read_elf_needs(candidate);
    if (found && found->architecture == needs.architecture) {
      return candidate;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<ElfNeeds> read_elf_needs(const fs::path& file) {
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    return std::nullopt;
  }
  ElfFile elf(file);
  if (!elf.valid) {
    return std::nullopt;
  }
  ElfNeeds needs;
  const std::uint64_t machine = elf.number(offsetof(Elf64_Ehdr, e_machine), 2);
  for (const auto& known : architectures) {
    if (known.elf_machine == machine && known.wide == elf.wide) {
      needs.architecture = known.name;
    }
  }
  const auto segments = read_segments(elf);
  if (const auto loader = std::ranges::find(segments, PT_INTERP, &ElfSegment::type);
      loader != segments.end()) {
    needs.loader = elf.text(loader->offset);
  }
  if (const auto table = std::ranges::find(segments, PT_DYNAMIC, &ElfSegment::type);
      table != segments.end()) {
    read_dynamic(elf, segments, table->offset, needs);
  }
  return needs;
}

bool can_run(const std::string& machine, const std::string& architecture) {
  const auto runs = [&](const Architecture& known) {
    return std::ranges::any_of(split_blanks(known.runs_on),
                               [&](std::string_view start) { return machine.starts_with(start); });
  };
  const auto* wanted = std::ranges::find(architectures, architecture, &Architecture::name);
  return wanted == architectures.end() || runs(*wanted) || std::ranges::none_of(architectures, runs);
}

std::vector<fs::path> own_libraries(const fs::path& program) {
  std::vector<fs::path> found{program};
  for (std::size_t next = 0; next < found.size(); ++next) {
    const fs::path user = found[next];
    const ElfNeeds needs = read_elf_needs(user).value_or(ElfNeeds{});
    for (const auto& name : needs.libraries) {
      const auto library = find_own_library(name, user, needs);
      if (library && std::ranges::find(found, fs::path(name), &fs::path::filename) == found.end()) {
        found.push_back(*library);
      }
    }
  }
  return {found.begin() + 1, found.end()};
}

}  // namespace tandem
