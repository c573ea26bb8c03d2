#include "binary/change/anatomy.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace tandem {
namespace {

using Kind = Piece::Kind;

constexpr Address first_import = Address{1} << 60;
constexpr std::uint64_t import_size = std::uint64_t{1} << 24;

bool has_role(const Image& image, Address address, Image::Role role) {
  const Image::Section* section = image.section_at(address);
  return section != nullptr && section->role == role;
}

bool holds_literals(const Image::Section* section) {
  return section != nullptr && (section->role == Image::Role::data || section->role == Image::Role::handlers);
}

bool is_character(std::uint8_t byte) {
  return byte >= ' ' || byte == '\033' || (byte >= '\t' && byte <= '\r');
}

/// These of the C runtime take the address of an empty table, which is that of whatever follows it.
bool refers_to_nothing(const Piece& piece) {
  return piece.name == "register_tm_clones" || piece.name == "deregister_tm_clones";
}

void erase_field(std::span<std::uint8_t> bytes, std::size_t width) {
  std::ranges::fill(bytes.first(std::min(width, bytes.size())), 0);
}

Address offset_target(std::span<const std::uint8_t> bytes, std::size_t offset, Address base) {
  return base + static_cast<Address>(std::int64_t{number_in<std::int32_t>(bytes, offset)});
}

}  // namespace

Anatomy::Anatomy(Image& image, Scanner& scanner) : image_(image) {
  // Of several names for one address, the same must be chosen in both files.
  std::ranges::sort(image.symbols, [](const Image::Symbol& a, const Image::Symbol& b) {
    return std::tie(a.address, b.size, a.name) < std::tie(b.address, a.size, b.name);
  });
  for (const Image::Section& section : image.sections) {
    const auto from = [&](Address address) {
      return std::ranges::lower_bound(image.symbols, address, {}, &Image::Symbol::address);
    };
    add_named_pieces(section, {from(section.address), from(section.end())});
  }
  scan_code(scanner);
  add_pointers();
  for (const Image::Section& section : image.sections) {
    if (section.role == Image::Role::frames) {
      add_handlers(section);
    } else if (section.role == Image::Role::handlers) {
      add_caught_types(section);
    }
  }
  add_literals();
  for (const auto& [name, address] : imports_) {
    pieces_.push_back({.kind = Kind::import, .address = address, .size = import_size, .name = name});
  }
  std::ranges::sort(pieces_, {}, &Piece::address);
  std::ranges::sort(references_, {},
                    [](const Reference& each) { return std::pair(each.place, each.target); });
}

void Anatomy::add_named_pieces(const Image::Section& section, std::span<const Image::Symbol> symbols) {
  const bool is_code = section.role == Image::Role::code;
  const std::size_t first = pieces_.size();
  const bool starts_unnamed = symbols.empty() || symbols.front().address > section.address;
  if (section.role == Image::Role::list || (is_code && starts_unnamed)) {
    pieces_.push_back({.kind = is_code ? Kind::object : Kind::list,
                       .address = section.address,
                       .size = is_code ? 0 : section.size,
                       .name = section.name});
  }
  for (const Image::Symbol& symbol :
       is_code || section.role == Image::Role::data ? symbols : symbols.first(0)) {
    const std::uint64_t size =
        std::min(symbol.name == file_handle ? sizeof(Address) : symbol.size, section.end() - symbol.address);
    if (Piece* last = pieces_.size() > first ? &pieces_.back() : nullptr;
        last != nullptr && (symbol.address == last->address || symbol.address < last->end())) {
      last->size = std::max(last->end(), symbol.address + size) - last->address;
    } else if (is_code || size > 0) {
      pieces_.push_back({.kind = is_code && symbol.is_function ? Kind::function : Kind::object,
                         .address = symbol.address,
                         .size = size,
                         .name = symbol.name,
                         .file = symbol.file});
      pieces_.back().is_closed = is_code || pieces_.back().describes_a_class();
    }
  }
}

/// Code runs up to the next symbol, so that none is left out for want of one.
void Anatomy::scan_code(Scanner& scanner) {
  for (std::size_t index = 0; index < pieces_.size(); ++index) {
    Piece& piece = pieces_[index];
    if (!has_role(image_, piece.address, Image::Role::code)) {
      continue;
    }
    auto code = image_.bytes_at(piece.address);
    if (index + 1 < pieces_.size()) {
      code = code.first(std::min(code.size(), pieces_[index + 1].address - piece.address));
    }
    const std::size_t known = references_.size();
    const auto size = scanner.scan(image_, code, piece.address, piece.size, references_);
    references_.resize(refers_to_nothing(piece) ? known : references_.size());
    piece.size = size.value_or(code.size());
    piece.is_unreadable = !size;
  }
  std::vector<Reference> stubs;
  for (Image::Section& section : image_.sections) {
    if (section.role == Image::Role::stubs) {
      scanner.scan(image_, section.bytes, section.address, section.size, stubs);
    }
  }
  std::ranges::sort(stubs, {}, &Reference::place);
  pass_stubs(stubs);
}

Address Anatomy::follow(const Image::Pointer& pointer) {
  if (pointer.import.empty()) {
    return pointer.target;
  }
  const Address fresh = first_import + imports_.size() * import_size;
  return imports_.try_emplace(pointer.import, fresh).first->second + pointer.target % import_size;
}

void Anatomy::pass_stubs(std::span<const Reference> stubs) {
  for (Reference& reference : references_) {
    if (has_role(image_, reference.target, Image::Role::stubs)) {
      const auto jump = std::ranges::lower_bound(stubs, reference.target, {}, &Reference::place);
      reference.target = jump == stubs.end() ? reference.target : jump->target;
      reference.passes_stub = true;
    }
    if (!has_role(image_, reference.target, Image::Role::slots)) {
      continue;
    }
    reference.access = 0;
    const auto pointer =
        std::ranges::lower_bound(image_.pointers, reference.target, {}, &Image::Pointer::place);
    if (pointer != image_.pointers.end() && pointer->place == reference.target) {
      reference.target = follow(*pointer);
    } else if (const auto slot = image_.bytes_at(reference.target); slot.size() >= sizeof(Address)) {
      reference.target = number_in<Address>(slot, 0);
    }
  }
}

void Anatomy::add_pointers() {
  const auto add = [&](Address place, Address target) {
    references_.push_back({place, target});
    erase_field(image_.bytes_at(place), sizeof target);
  };
  for (const Image::Pointer& pointer : image_.pointers) {
    if (!has_role(image_, pointer.place, Image::Role::slots)) {
      add(pointer.place, follow(pointer));
    }
  }
  for (const Image::Section& section : image_.sections) {
    if (!image_.is_fixed || (section.role != Image::Role::data && section.role != Image::Role::list)) {
      continue;
    }
    for (std::size_t at = -section.address % sizeof(Address); at + sizeof(Address) <= section.bytes.size();
         at += sizeof(Address)) {
      if (const auto number = number_in<Address>(section.bytes, at); image_.section_at(number) != nullptr) {
        add(section.address + at, number);
      }
    }
  }
}

/// A function's record holds its length, its common part, the function's place and size, and then, after
/// their length, the bytes that lead to its handlers. See "Exception Frames" in the Linux Standard Base.
void Anatomy::add_handlers(const Image::Section& frames) {
  constexpr std::size_t function_at = 8;
  constexpr std::size_t handlers_at = 17;
  const std::span<const std::uint8_t> bytes = frames.bytes;
  for (std::size_t at = 0; at + handlers_at + 4 <= bytes.size();
       at += 4 + std::size_t{number_in<std::uint32_t>(bytes, at)}) {
    if (number_in<std::uint32_t>(bytes, at + 4) == 0 || bytes[at + handlers_at - 1] == 0) {
      continue;
    }
    for (const Address base : {frames.address + at + handlers_at, Address{0}}) {
      if (const Address table = offset_target(bytes, at + handlers_at, base);
          has_role(image_, table, Image::Role::handlers)) {
        references_.push_back(
            {offset_target(bytes, at + function_at, frames.address + at + function_at), table});
        break;
      }
    }
  }
}

/// An entry leads to a pointer to the type, or in a fixed file to the type itself.
void Anatomy::add_caught_types(const Image::Section& handlers) {
  for (std::size_t at = -handlers.address % 4; at + 4 <= handlers.bytes.size(); at += 4) {
    const Address place = handlers.address + at;
    const Address pointer = offset_target(handlers.bytes, at, place);
    const Address type = offset_target(handlers.bytes, at, 0);
    const auto starts = [&](Address address, std::string_view name) {
      const Piece* piece = piece_at(address);
      return piece != nullptr && piece->address == address && piece->name.starts_with(name);
    };
    const bool is_direct = image_.is_fixed && starts(type, "_ZTI");
    const auto loaded = std::ranges::lower_bound(image_.pointers, pointer, {}, &Image::Pointer::place);
    const bool leads_to_type = loaded != image_.pointers.end() && loaded->place == pointer &&
                               (loaded->import.starts_with("_ZTI") || starts(loaded->target, "_ZTI"));
    if (is_direct || leads_to_type || starts(pointer, "DW.ref._ZTI")) {
      references_.push_back({place, is_direct ? type : pointer, is_direct ? 0U : 8U});
      erase_field(image_.bytes_at(place), 4);
    }
  }
}

/// Compilers make tables of 32-bit distances from the table itself: to the arms of a switch, and to strings.
bool Anatomy::add_offset_table(Address start, Address end) {
  auto bytes = image_.bytes_at(start);
  bytes = bytes.first(std::min(bytes.size(), end - start));
  std::size_t size = 0;
  for (; size + 4 <= bytes.size(); size += 4) {
    const Address target = offset_target(bytes, size, start);
    const bool is_string = (target < start || target >= end) && has_role(image_, target, Image::Role::data) &&
                           !image_.bytes_at(target).empty() && is_character(image_.bytes_at(target)[0]);
    if (!is_string && !has_role(image_, target, Image::Role::code)) {
      break;
    }
  }
  if (size < 8 || std::ranges::any_of(bytes.subspan(size), std::identity())) {
    return false;
  }
  for (std::size_t at = 0; at < size; at += 4) {
    references_.push_back({start + at, offset_target(bytes, at, start)});
  }
  erase_field(bytes, size);
  return true;
}

std::vector<Anatomy::LiteralUse> Anatomy::literal_uses() const {
  std::map<Address, LiteralUse> uses;
  const auto add = [&](Address start, std::uint32_t access, bool is_taken) {
    const Piece* named = holds_literals(image_.section_at(start)) ? piece_at(start) : nullptr;
    if (holds_literals(image_.section_at(start)) && (named == nullptr || start >= named->end())) {
      LiteralUse& use = uses[start];
      use = {start, 0, std::max(use.access, access), use.is_taken || is_taken};
    }
  };
  for (const Reference& reference : references_) {
    add(reference.target, reference.access, reference.access == 0);
  }
  for (const Image::Section& section : image_.sections) {
    add(section.address, 0, false);
  }
  for (const Piece& named : pieces_) {
    add(named.end(), 0, false);
  }
  std::vector<LiteralUse> all;
  for (auto entry = uses.begin(); entry != uses.end();) {
    LiteralUse& use = all.emplace_back((entry++)->second);
    const auto named = std::ranges::upper_bound(pieces_, use.start, {}, &Piece::address);
    const Address end = image_.section_at(use.start)->end();
    use.end = std::min(
        {end, named == pieces_.end() ? end : named->address, entry == uses.end() ? end : entry->first});
  }
  return all;
}

Piece Anatomy::literal_for(const LiteralUse& use) const {
  const std::uint64_t size = use.end - use.start;
  const auto bytes = image_.bytes_at(use.start);
  const auto is_zero_from = [&](std::size_t offset) {
    return offset <= bytes.size() &&
           std::ranges::none_of(bytes.first(std::max(offset, size)).subspan(offset), std::identity());
  };
  const auto text = use.is_taken ? bytes : bytes.first(0);
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_character) - text.begin());
  const auto before = image_.bytes_at(use.start - 1);
  const bool is_string = (length > 0 || (!before.empty() && is_character(before[0]))) &&
                         length < text.size() && text[length] == 0 && is_zero_from(length);
  const bool is_read_whole = !use.is_taken && use.access > 0 && is_zero_from(use.access);
  // A linker lets one string be the end of another, and a compiler one constant be a part of another.
  return {.is_closed = is_string || is_read_whole || has_role(image_, use.start, Image::Role::handlers),
          .address = use.start,
          .size = std::max({size, std::uint64_t{use.access}, is_string ? length : 0})};
}

void Anatomy::add_literals() {
  std::set<Address> tables;
  for (const LiteralUse& use : literal_uses()) {
    if (use.is_taken && use.start % 4 == 0 && has_role(image_, use.start, Image::Role::data) &&
        add_offset_table(use.start, use.end)) {
      tables.insert(use.start);
    }
  }
  for (const LiteralUse& use : literal_uses()) {
    pieces_.push_back(literal_for(use));
    pieces_.back().is_closed |= tables.contains(use.start);
  }
}

std::span<const Reference> Anatomy::references_in(const Piece& piece) const {
  const auto first = std::ranges::lower_bound(references_, piece.address, {}, &Reference::place);
  return {first, std::find_if(first, references_.end(),
                              [&](const auto& each) { return each.place >= piece.end(); })};
}

const Piece* Anatomy::piece_at(Address address) const {
  const auto next = std::ranges::upper_bound(pieces_, address, {}, &Piece::address);
  const Piece* piece = next == pieces_.begin() ? nullptr : &*std::prev(next);
  const bool is_near =
      piece != nullptr &&
      (address <= piece->end() ||
       (piece->kind != Kind::import && image_.section_at(address) == image_.section_at(piece->address)));
  return is_near ? piece : nullptr;
}

Address Anatomy::address_of(const Image::Symbol& shared) const {
  const auto import = imports_.find(shared.name);
  return shared.address != 0 || import == imports_.end() ? shared.address : import->second;
}

}  // namespace tandem
