// The offsets and numbers are those of Apple's <mach-o/loader.h> and <mach-o/fat.h>.
#include "binary/file_reader.hpp"

namespace tandem {
namespace {

constexpr std::uint32_t thin_magic = 0xFEEDFACF;
constexpr std::uint32_t universal_magic = 0xCAFEBABE;

/// A Java class begins like a universal file, and has its version here, which is larger.
constexpr std::uint32_t most_slices = 16;

enum LoadCommand : std::uint32_t {
  load_library = 0xC,
  load_weak_library = 0x80000018,
  segment_command = 0x19,
  search_folder = 0x8000001C,
  reexport_library = 0x8000001F,
  loader_tables = 0x80000022,
  entry_point = 0x80000028,
  export_tree = 0x80000033,
  chained_fixups = 0x80000034,
};

/// Reads the program for one processor, which begins at `start`.
class MachOSlice {
 public:
  MachOSlice(FileReader& in, std::uint64_t start) : in_(in), file_(in.file), start_(start) {}

  void read() {
    file_.damaged |= in_.number(start_) != thin_magic;
    const auto processor = in_.number(start_ + 4);
    file_.architecture = processor == 0x0100000C ? "aarch64" : processor == 0x01000007 ? "x86_64" : "";
    file_.linked = in_.number(start_ + 12) != 1;
    std::uint64_t at = start_ + 32;
    for (auto left = in_.number(start_ + 16); left > 0 && !file_.damaged; --left) {
      const auto size = in_.number(at + 4);
      file_.damaged |= size < 8;
      take_command(at, size);
      at += size;
    }
  }

 private:
  void take_command(std::uint64_t at, std::uint64_t size) {
    switch (in_.number(at)) {
      case segment_command:
        take_segment(at);
        break;
      case load_library:
      case load_weak_library:
      case reexport_library:
        file_.libraries.push_back(in_.text(at + in_.number(at + 8)));
        [[fallthrough]];
      case entry_point:
        file_.parts.push_back({.size = size, .offset = at, .is_variable = true});
        break;
      case search_folder:
        file_.search_path.push_back(in_.text(at + in_.number(at + 8)));
        break;
      case loader_tables:
      case export_tree:
      case chained_fixups:
        // The code is the same whichever function it imports, and only these tables tell. Without them the
        // file is compared whole.
        file_.lists_sections = true;
        for (std::uint64_t pair = at + 8; pair < at + size && !file_.damaged; pair += 8) {
          file_.parts.push_back(
              {.size = in_.number(pair + 4), .offset = start_ + in_.number(pair), .is_variable = true});
        }
        break;
      default:
        break;
    }
  }

  void take_segment(std::uint64_t at) {
    constexpr std::uint32_t debug_section = 0x02000000;
    std::uint64_t section = at + 72;
    for (auto left = in_.number(at + 64); left > 0 && !file_.damaged; --left, section += 80) {
      const auto flags = in_.number(section + 64);
      const auto type = flags & 0xFF;
      const bool is_zeros = type == 0x1 || type == 0xC || type == 0x12;
      if ((flags & debug_section) == 0) {
        file_.parts.push_back({in_.number<std::uint64_t>(section + 32),
                               in_.number<std::uint64_t>(section + 40),
                               is_zeros ? std::nullopt : std::optional(start_ + in_.number(section + 48)),
                               in_.text(section + 16, 16) != "__TEXT"});
      }
    }
  }

  FileReader& in_;
  Executable& file_;
  std::uint64_t start_;
};

}  // namespace

std::optional<Executable> read_mach_o(std::ifstream& in) {
  FileReader slices(in, std::endian::big);
  FileReader reader(in, std::endian::little);
  reader.file.format = Executable::Format::mach_o;
  if (reader.number(0) == thin_magic) {
    MachOSlice(reader, 0).read();
    return reader.file;
  }
  const auto count = slices.number(0) == universal_magic ? slices.number(4) : 0;
  if (count == 0 || count > most_slices) {
    return std::nullopt;
  }
  for (std::uint64_t slice = 0; slice < count; ++slice) {
    MachOSlice(reader, slices.number(16 + 20 * slice)).read();
  }
  return reader.file;
}

}  // namespace tandem
