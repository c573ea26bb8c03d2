#pragma once

#include <map>

#include "binary/change/scanner.hpp"

namespace tandem {

/// Its address stands for the file when a destructor is registered, and is used for nothing else.
inline constexpr std::string_view file_handle = "__dso_handle";

/// A function, a variable or a constant.
struct Piece {
  enum class Kind : std::uint8_t {
    function,
    object,   ///< Data with a name.
    literal,  ///< Data without one. It runs from an address that something refers to until the next.
    list,     ///< A whole section; see Image::Role.
    import,   ///< It stands for a symbol of another file, and lies beyond this one's addresses.
  };

  Kind kind = Kind::literal;
  /// Its end is known, and no pointer to it is meant for what follows: as with a string or a vtable.
  bool is_closed = false;
  bool is_unreadable = false;  ///< Its code could not all be understood.
  Address address = 0;
  std::uint64_t size = 0;
  std::string_view name;
  std::string_view file;

  Address end() const { return address + size; }

  /// It is a vtable, or the type information that one leads to.
  bool describes_a_class() const { return name.starts_with("_ZT"); }
};

/// A file cut into pieces, with the references between them. Its bytes no longer hold any address.
class Anatomy {
 public:
  /// Changes the image, which must outlive the anatomy. The scanner must be for its machine.
  Anatomy(Image& image, Scanner& scanner);

  const Image& image() const { return image_; }

  /// By address.
  const std::vector<Piece>& pieces() const { return pieces_; }

  /// By place. They lead past the linker's stubs and slots, to what those stand for.
  const std::vector<Reference>& references() const { return references_; }
  std::span<const Reference> references_in(const Piece& piece) const;

  /// The piece that holds the address, or that it is in the padding after. Null if there is none.
  const Piece* piece_at(Address address) const;

  /// Where a symbol of Image::shared lies, or its import; zero if nothing here uses it.
  Address address_of(const Image::Symbol& shared) const;

 private:
  struct LiteralUse {
    Address start = 0;
    Address end = 0;           ///< Where the next piece starts.
    std::uint32_t access = 0;  ///< The most bytes that are read at once.
    bool is_taken = false;     ///< Its address is.
  };

  void add_named_pieces(const Image::Section& section, std::span<const Image::Symbol> symbols);
  void scan_code(Scanner& scanner);
  Address follow(const Image::Pointer& pointer);
  void add_pointers();
  void pass_stubs(std::span<const Reference> stubs);
  void add_handlers(const Image::Section& frames);
  void add_caught_types(const Image::Section& handlers);
  bool add_offset_table(Address start, Address end);
  std::vector<LiteralUse> literal_uses() const;
  Piece literal_for(const LiteralUse& use) const;
  void add_literals();

  Image& image_;
  std::vector<Piece> pieces_;
  std::vector<Reference> references_;
  std::map<std::string_view, Address> imports_;
};

}  // namespace tandem
