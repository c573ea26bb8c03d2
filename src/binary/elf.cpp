// The records and numbers are those of the System V ABI, since not every system has a header for them.
#include <utility>

#include "binary/file_reader.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

template <class Word>
struct ElfHeader {
  std::array<char, 16> identity;
  std::uint16_t type, machine;
  std::uint32_t version;
  Word entry, segments, sections;
  std::uint32_t flags;
  std::uint16_t size, segment_size, segment_count, section_size, section_count, names;
};

template <class Word>
struct ElfSection {
  std::uint32_t name, type;
  Word flags, address, offset, size;
  std::uint32_t link, info;
  Word alignment, entry_size;
};

struct NarrowSegment {
  std::uint32_t type, offset, address, physical, file_size, memory_size, flags, alignment;
};

struct WideSegment {
  std::uint32_t type, flags;
  std::uint64_t offset, address, physical, file_size, memory_size, alignment;
};

template <class Word>
struct ElfDynamic {
  Word tag, value;
};

constexpr unsigned object_file = 1;
constexpr unsigned build_id_note = 3;
enum SegmentType : unsigned { load_segment = 1, dynamic_segment = 2, loader_segment = 3 };
constexpr unsigned writable_segment = 2;
enum SectionType : unsigned { note_section = 7, empty_section = 8 };
enum SectionFlag : unsigned { writable_section = 1, loaded_section = 2, code_section = 4 };
enum DynamicTag : unsigned { needed_tag = 1, strings_tag = 5, rpath_tag = 15, runpath_tag = 29 };

struct ElfMachine {
  unsigned number = 0;
  std::string_view narrow;  ///< Its name with 32-bit addresses.
  std::string_view wide;
};

constexpr std::array<ElfMachine, 9> elf_machines{{
    {62, "", "x86_64"},
    {3, "i686", ""},
    {183, "", "aarch64"},
    {40, "arm", ""},
    {243, "riscv32", "riscv64"},
    {21, "", "ppc64"},
    {20, "ppc", ""},
    {22, "", "s390x"},
    {8, "mips", "mips64"},
}};

constexpr std::uint64_t most_dynamic_entries = 4096;

/// Reads one class of ELF file, in either byte order.
template <class Word, class Segment>
class ElfReader : FileReader {
  using Header = ElfHeader<Word>;
  using Section = ElfSection<Word>;
  using Dynamic = ElfDynamic<Word>;

 public:
  ElfReader(std::ifstream& in, std::endian order) : FileReader(in, order) {}

  Executable read() {
    const auto header = record<Header>(0);
    file.damaged = !header;
    const Header top = header.value_or(Header{});
    for (const ElfMachine& machine : elf_machines) {
      if (machine.number == native(top.machine)) {
        file.architecture = sizeof top.entry == 8 ? machine.wide : machine.narrow;
      }
    }
    file.linked = native(top.type) != object_file;
    file.entry = native(top.entry);
    file.lists_sections = top.sections != 0;
    const auto segments = table<Segment>(native(top.segments), native(top.segment_count));
    for (const Segment& segment : segments) {
      take_segment(segment, segments);
    }
    if (file.lists_sections) {
      take_sections(top);
    }
    return std::move(file);
  }

 private:
  void take_segment(const Segment& segment, const std::vector<Segment>& all) {
    const std::uint64_t type = native(segment.type);
    const std::uint64_t offset = native(segment.offset);
    if (type == loader_segment) {
      file.loader = text(offset);
    } else if (type == dynamic_segment && !std::exchange(has_dynamic_, true)) {
      take_dynamic(offset, all);
    } else if (type == load_segment && !file.lists_sections) {
      file.parts.push_back({native(segment.address), native(segment.file_size), offset,
                            (native(segment.flags) & writable_segment) != 0});
    }
  }

  void take_sections(const Header& top) {
    const std::uint64_t start = native(top.sections);
    // A file with 65,280 sections or more keeps their number in the first.
    const auto first = table<Section>(start, 1);
    const std::uint64_t count =
        top.section_count != 0 || first.empty() ? native(top.section_count) : native(first[0].size);
    for (const Section& section : table<Section>(start, count)) {
      const std::uint64_t flags = native(section.flags);
      const std::uint64_t type = native(section.type);
      const std::uint64_t offset = native(section.offset);
      if ((flags & loaded_section) == 0) {
        continue;
      }
      const bool build_id =
          type == note_section && native(record<std::uint32_t>(offset + 8).value_or(0)) == build_id_note;
      file.parts.push_back({native(section.address), native(section.size),
                            type == empty_section || build_id ? std::nullopt : std::optional(offset),
                            (flags & (writable_section | code_section)) == writable_section});
    }
  }

  void take_dynamic(std::uint64_t start, const std::vector<Segment>& segments) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
    std::uint64_t strings = 0;
    while (entries.size() < most_dynamic_entries) {
      const auto entry = record<Dynamic>(start + entries.size() * sizeof(Dynamic)).value_or(Dynamic{});
      if (entry.tag == 0) {
        break;
      }
      const auto [tag, value] = entries.emplace_back(native(entry.tag), native(entry.value));
      strings = tag == strings_tag ? offset_of(value, segments) : strings;
    }
    for (const auto& [tag, value] : entries) {
      if (strings != 0 && tag == needed_tag) {
        file.libraries.push_back(text(strings + value));
      } else if (strings != 0 && (tag == runpath_tag || tag == rpath_tag)) {
        const std::string path = text(strings + value);
        const auto folders = split_fields(path, ':');
        file.search_path.assign(folders.begin(), folders.end());
      }
    }
  }

  /// Zero if nothing is loaded at the address.
  std::uint64_t offset_of(std::uint64_t address, const std::vector<Segment>& segments) const {
    for (const Segment& segment : segments) {
      const std::uint64_t inside = address - native(segment.address);
      if (native(segment.type) == load_segment && inside < native(segment.file_size)) {
        return native(segment.offset) + inside;
      }
    }
    return 0;
  }

  template <class Record>
  std::vector<Record> table(std::uint64_t offset, std::uint64_t count) {
    std::vector<Record> records;
    while (records.size() < count) {
      const auto next = record<Record>(offset + records.size() * sizeof(Record));
      if (!next) {
        file.damaged = true;
        break;
      }
      records.push_back(*next);
    }
    return records;
  }

  bool has_dynamic_ = false;
};

}  // namespace

std::optional<Executable> read_elf(std::ifstream& in) {
  const auto identity = FileReader(in, std::endian::native).record<std::array<char, 16>>(0);
  if (!identity || std::string_view(identity->data(), 4) != "\177ELF") {
    return std::nullopt;
  }
  const auto order = (*identity)[5] == 2 ? std::endian::big : std::endian::little;
  return (*identity)[4] == 1 ? ElfReader<std::uint32_t, NarrowSegment>(in, order).read()
                             : ElfReader<std::uint64_t, WideSegment>(in, order).read();
}

}  // namespace tandem
