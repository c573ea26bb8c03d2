#pragma once

#include <memory>
#include <optional>

#include "binary/change/image.hpp"

namespace tandem {

/// A place in code or data that holds an address.
struct Reference {
  Address place = 0;
  Address target = 0;
  /// How many bytes are read or written at the target. Zero if the address is only taken, or jumped to.
  std::uint32_t access = 0;
  bool passes_stub = false;  ///< That costs one more jump.
};

/// Finds the addresses in machine code.
class Scanner {
 public:
  virtual ~Scanner() = default;

  /// Adds the references that lead out of this code, and rewrites it so that it is the same wherever it and
  /// they lie. The code may go on into padding after its `declared` size. Returns its size without that, or
  /// nothing if an address may have been missed.
  virtual std::optional<std::size_t> scan(const Image& image, std::span<std::uint8_t> code, Address address,
                                          std::size_t declared, std::vector<Reference>& found) = 0;
};

std::unique_ptr<Scanner> make_x86_scanner();
std::unique_ptr<Scanner> make_aarch64_scanner();

}  // namespace tandem
