#include "binary/change/spread.hpp"

#include <algorithm>

namespace tandem {
namespace {

/// A compiler may take an address somewhat before the array that it means, as for `table[i - 1]`, or that of
/// its end. For AArch64, GCC reaches a whole block of variables from the address of one.
constexpr Address near_ahead = 16;
constexpr Address far_ahead = 8192;
constexpr Address behind_in_block = 256;

}  // namespace

Spread::Spread(const Anatomy& anatomy)
    : anatomy_(anatomy), by_target_(anatomy.references()), states_(anatomy.pieces().size()) {
  std::ranges::sort(by_target_, {}, &Reference::target);
}

bool Spread::mark(const Piece& piece, bool is_added, std::string_view cause) {
  State& state = states_[index_of(piece)];
  if (state.is_changed) {
    return false;
  }
  state = {.is_changed = true, .is_added = is_added, .cause = cause};
  open_.push_back(&piece);
  return true;
}

void Spread::carry() {
  while (!open_.empty()) {
    const Piece& piece = *open_.back();
    open_.pop_back();
    carry_from(piece);
  }
}

/// For a reference whose target lies outside the piece.
bool Spread::may_reach(const Reference& reference, const Piece& piece) const {
  const bool is_before = reference.target < piece.address;
  const Address distance = is_before ? piece.address - reference.target : reference.target - piece.end();
  if (reference.access > 0) {
    return is_before && distance < reference.access;
  }
  const Piece* named = anatomy_.piece_at(reference.target);
  if (named == nullptr || named->kind == Piece::Kind::function || named->name == file_handle ||
      named->describes_a_class()) {
    return false;
  }
  const Image::Section* holder = anatomy_.image().section_at(reference.place);
  const bool may_be_block =
      !anatomy_.image().is_x86 && !named->is_closed && holder != nullptr && holder->role == Image::Role::code;
  if (!is_before) {
    return distance <= (may_be_block ? behind_in_block : 0);
  }
  const bool is_plain =
      named->is_closed || (named->kind == Piece::Kind::object && named->address == reference.target);
  return distance <= (is_plain && !may_be_block ? near_ahead : far_ahead);
}

void Spread::carry_from(const Piece& piece) {
  State& state = states_[index_of(piece)];
  const bool is_function = piece.kind == Piece::Kind::function;
  // Code that is meant for an added piece has changed anyway.
  const bool is_reached_from_outside =
      !piece.is_closed && !state.is_added && piece.kind != Piece::Kind::import;
  const Address first = piece.address - (is_reached_from_outside ? std::min(far_ahead, piece.address) : 0);
  const Address end = piece.end() + (is_reached_from_outside ? behind_in_block + 1 : 0);
  const std::string_view cause = state.cause.empty() ? piece.name : state.cause;
  for (auto reference = std::ranges::lower_bound(by_target_, first, {}, &Reference::target);
       reference != by_target_.end() && reference->target < end; ++reference) {
    const bool is_inside = reference->target >= piece.address && reference->target < piece.end();
    const Piece* user =
        is_inside || may_reach(*reference, piece) ? anatomy_.piece_at(reference->place) : nullptr;
    if (user == nullptr || user == &piece) {
      continue;
    }
    state.is_used = true;
    if (!is_function || reference->target != piece.address) {
      mark(*user, false, cause);
    }
  }
}

}  // namespace tandem
