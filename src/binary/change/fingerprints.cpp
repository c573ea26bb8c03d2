#include "binary/change/fingerprints.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "text/strings.hpp"

namespace tandem {
namespace {

/// A longer chain of literals that point to each other is told by its addresses.
constexpr int deepest_literal = 200;

std::uint64_t hash_text(std::string_view text) { return std::hash<std::string_view>()(text); }

std::uint64_t hash_both(std::uint64_t first, std::uint64_t second) {
  const std::array both{first, second};
  return hash_text({reinterpret_cast<const char*>(both.data()), sizeof both});
}

/// Compilers number what they make, as in "table.3" or "f.isra.0", so any edit can change the numbers.
/// GCC names a file's initialiser after whatever the file defines first, or else after the file.
std::uint64_t hash_lasting_parts(std::string_view name) {
  constexpr std::string_view initialiser = "_GLOBAL__sub_I_";
  name = name.starts_with(initialiser) ? initialiser : name;
  std::uint64_t hash = 0;
  for (std::size_t start = 0; start < name.size();) {
    const auto part = name.substr(start, name.find('.', start) - start);
    hash = std::ranges::all_of(part, is_digit) ? hash : hash_both(hash, hash_text(part));
    start += part.size() + 1;
  }
  return hash;
}

class FingerprintMaker {
 public:
  explicit FingerprintMaker(const Anatomy& anatomy)
      : anatomy_(anatomy), pieces_(anatomy.pieces()), prints_(pieces_.size()) {}

  std::vector<Fingerprint> make() && {
    give_keys();
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      const Piece& piece = pieces_[index];
      if (piece.kind == Piece::Kind::literal) {
        prints_[index].content = key_of(piece, 0);
      } else {
        prints_[index].content = content_of(piece, 0);
      }
    }
    return std::move(prints_);
  }

 private:
  /// Namesakes are told apart by their source files, and then by their order.
  void give_keys() {
    std::unordered_map<std::uint64_t, int> namesakes;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      if (const Piece& piece = pieces_[index]; piece.kind != Piece::Kind::literal) {
        prints_[index].key =
            hash_both(hash_lasting_parts(piece.name), static_cast<std::uint64_t>(piece.kind));
        ++namesakes[prints_[index].key];
      }
    }
    std::unordered_map<std::uint64_t, std::uint64_t> earlier;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      if (std::uint64_t& key = prints_[index].key; key != 0 && namesakes[key] > 1) {
        key = hash_both(key, hash_text(pieces_[index].file));
        key = hash_both(key, earlier[key]++);
      }
    }
  }

  std::uint64_t key_of(const Piece& piece, int depth) {
    std::uint64_t& key = prints_[static_cast<std::size_t>(&piece - pieces_.data())].key;
    if (key == 0) {
      key = 1;  // for a literal that leads back to itself
      key = depth < deepest_literal ? content_of(piece, depth + 1) : piece.address;
    }
    return key;
  }

  std::uint64_t content_of(const Piece& piece, int depth) {
    auto bytes = anatomy_.image().bytes_at(piece.address);
    bytes = bytes.first(std::min(bytes.size(), piece.size));
    // A literal ends in padding, and zeros are the same whether or not the file holds them.
    while (!bytes.empty() && bytes.back() == 0) {
      bytes = bytes.first(bytes.size() - 1);
    }
    std::uint64_t hash =
        hash_both(hash_text({reinterpret_cast<const char*>(bytes.data()), bytes.size()}),
                  piece.kind == Piece::Kind::literal || piece.kind == Piece::Kind::function ? 0 : piece.size);
    for (const Reference& reference : anatomy_.references_in(piece)) {
      const Piece* target = anatomy_.piece_at(reference.target);
      const std::uint64_t identity =
          target == nullptr ? identity_outside(reference.target)
                            : hash_both(key_of(*target, depth), reference.target - target->address);
      // The order of two references from one place follows their targets' addresses, and must not count.
      hash += hash_both(reference.place - piece.address, identity + (reference.passes_stub ? 1 : 0));
    }
    return hash;
  }

  std::uint64_t identity_outside(Address address) const {
    const Image::Section* section = anatomy_.image().section_at(address);
    return section == nullptr ? address : hash_both(hash_text(section->name), address - section->address);
  }

  const Anatomy& anatomy_;
  const std::vector<Piece>& pieces_;
  std::vector<Fingerprint> prints_;
};

}  // namespace

std::vector<Fingerprint> fingerprints_of(const Anatomy& anatomy) { return FingerprintMaker(anatomy).make(); }

}  // namespace tandem
