#include "binary/for_bolt.hpp"

#include <elf.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

#include "binary/change/image.hpp"
#include "model/error.hpp"

namespace tandem {
namespace {

constexpr Elf64_Word property_header = 0x6474e553;  // PT_GNU_PROPERTY, which older C libraries do not name

struct SegmentTable {
  std::streamoff offset = 0;
  std::vector<Elf64_Phdr> headers;

  char* bytes() { return reinterpret_cast<char*>(headers.data()); }
  std::streamsize size() const { return static_cast<std::streamsize>(headers.size() * sizeof(Elf64_Phdr)); }
};

SegmentTable read_segment_table(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  Elf64_Ehdr top{};
  in.read(reinterpret_cast<char*>(&top), sizeof top);
  SegmentTable table{static_cast<std::streamoff>(top.e_phoff), std::vector<Elf64_Phdr>(top.e_phnum)};
  if (!in.seekg(table.offset).read(table.bytes(), table.size())) {
    throw Error(file.generic_string() + " is cut short; check the disk's free space");
  }
  return table;
}

}  // namespace

std::set<std::string> functions_with_labels(const fs::path& file) {
  const Image image(file);
  std::map<Address, const Image::Symbol*> functions;
  for (const Image::Symbol& symbol : image.symbols) {
    if (symbol.is_function && symbol.size > 0) {
      functions.emplace(symbol.address, &symbol);
    }
  }
  std::set<std::string> names;
  for (const Image::Pointer& pointer : image.pointers) {
    const auto next = functions.upper_bound(pointer.target);
    if (pointer.import.empty() && next != functions.begin()) {
      const Image::Symbol& function = *std::prev(next)->second;
      if (pointer.target > function.address && pointer.target < function.address + function.size) {
        names.emplace(function.name.substr(0, function.name.find('.')));
      }
    }
  }
  return names;
}

void restore_stack_header(const fs::path& original, const fs::path& rewritten) {
  const SegmentTable before = read_segment_table(original);
  SegmentTable after = read_segment_table(rewritten);
  const auto stack = std::ranges::find(before.headers, PT_GNU_STACK, &Elf64_Phdr::p_type);
  if (stack == before.headers.end() ||
      std::ranges::count(after.headers, PT_GNU_STACK, &Elf64_Phdr::p_type) > 0) {
    return;
  }
  // The note of processor features has a second header of its own, so it is the first choice.
  const auto property = std::ranges::find(before.headers, property_header, &Elf64_Phdr::p_type);
  auto spare = std::ranges::find_if(after.headers, [&](const Elf64_Phdr& header) {
    return header.p_type == PT_NOTE && property != before.headers.end() &&
           header.p_offset == property->p_offset;
  });
  spare =
      spare != after.headers.end() ? spare : std::ranges::find(after.headers, PT_NOTE, &Elf64_Phdr::p_type);
  if (spare == after.headers.end()) {
    throw Error("it has no spare program header; do not link it with --build-id=none");
  }
  *spare = *stack;
  std::fstream out(rewritten, std::ios::binary | std::ios::in | std::ios::out);
  if (!out.seekp(after.offset).write(after.bytes(), after.size()).flush()) {
    throw Error("cannot write " + rewritten.generic_string() + "; check the disk's free space");
  }
}

}  // namespace tandem
