// The offsets and numbers are those of Microsoft's "PE Format".
#include "binary/file_reader.hpp"

namespace tandem {
namespace {

constexpr std::uint32_t discardable_section = 0x02000000;
constexpr std::uint32_t runnable_section = 0x20000000;
constexpr std::uint32_t changeable_section = 0x80000000;

enum Directory : std::uint64_t { exports = 0, imports = 1, debug_records = 6 };

constexpr std::uint64_t most_records = 4096;

class PeReader : FileReader {
 public:
  explicit PeReader(std::ifstream& in) : FileReader(in, std::endian::little) {}

  std::optional<Executable> read() {
    const auto header = number<std::uint16_t>(0) == 0x5A4D ? number(0x3C) : 0;  // "MZ"
    if (header == 0 || number(header) != 0x4550) {                              // "PE"
      return std::nullopt;
    }
    const auto machine = number<std::uint16_t>(header + 4);
    const std::uint64_t optional = header + 24;
    file.format = Executable::Format::pe;
    file.architecture = machine == 0x8664   ? "x86_64"
                        : machine == 0xAA64 ? "aarch64"
                        : machine == 0x14C  ? "i686"
                                            : "";
    file.linked = file.lists_sections = true;
    file.entry = number(optional + 16);
    directories_ = optional + (number<std::uint16_t>(optional) == 0x20B ? 112 : 96);
    std::uint64_t section = optional + number<std::uint16_t>(header + 20);
    for (auto left = number<std::uint16_t>(header + 6); left > 0 && !file.damaged; --left, section += 40) {
      take_section(section);
    }
    take_imports();
    leave_out_stamps();
    return std::move(file);
  }

 private:
  void take_section(std::uint64_t at) {
    const auto flags = number(at + 36);
    const auto size = number(at + 8);
    const auto address = number(at + 12);
    const auto stored = std::min(size, number(at + 16));
    const bool is_variable = (flags & (changeable_section | runnable_section)) == changeable_section;
    if ((flags & discardable_section) == 0) {
      file.parts.push_back({address, stored, number(at + 20), is_variable});
      file.parts.push_back({address + stored, size - stored, std::nullopt, true});
    }
  }

  std::vector<LoadedPart>::iterator part_at(std::uint64_t address) {
    return std::ranges::find_if(file.parts, [&](const LoadedPart& part) {
      return part.offset && address - part.address < part.size;
    });
  }

  /// Zero if nothing is stored for the address.
  std::uint64_t offset_of(std::uint64_t address) {
    const auto part = part_at(address);
    return part == file.parts.end() ? 0 : part->offset.value_or(0) + address - part->address;
  }

  std::uint64_t address_of(Directory directory) {
    return directory < number(directories_ - 4) ? number(directories_ + 8 * directory) : 0;
  }

  void take_imports() {
    for (auto at = offset_of(address_of(imports)); at != 0 && file.libraries.size() < most_records;
         at += 20) {
      const auto name = offset_of(number(at + 12));
      if (name == 0) {
        break;
      }
      file.libraries.push_back(text(name));
    }
  }

  /// Each link writes its time, and the identity and path of its debug information, among the constants.
  void leave_out_stamps() {
    constexpr std::uint64_t record_size = 28;
    const auto records = address_of(debug_records);
    const auto start = offset_of(records);
    const auto count =
        start == 0 ? 0 : std::min(number(directories_ + 8 * debug_records + 4) / record_size, most_records);
    for (std::uint64_t index = 0; index < count; ++index) {
      leave_out(number(start + index * record_size + 20), number(start + index * record_size + 16));
    }
    leave_out(records, count * record_size);
    leave_out(address_of(exports), 8);
  }

  void leave_out(std::uint64_t address, std::uint64_t size) {
    const auto part = part_at(address);
    if (part == file.parts.end()) {
      return;
    }
    const LoadedPart whole = *part;
    part->size = address - whole.address;
    const auto end = std::min(part->size + size, whole.size);
    const LoadedPart hole{address, end - part->size, std::nullopt, true};
    file.parts.insert(
        part + 1,
        {hole, {whole.address + end, whole.size - end, whole.offset.value_or(0) + end, whole.is_variable}});
  }

  std::uint64_t directories_ = 0;
};

}  // namespace

std::optional<Executable> read_pe(std::ifstream& in) { return PeReader(in).read(); }

}  // namespace tandem
