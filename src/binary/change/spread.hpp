#pragma once

#include "binary/change/anatomy.hpp"

namespace tandem {

/// Carries a change from piece to piece within one file. Whatever refers to changed data is changed too. A
/// call to a changed function is not, since it can be seen when it happens.
class Spread {
 public:
  /// The anatomy must outlive it.
  explicit Spread(const Anatomy& anatomy);

  /// The piece differs from its counterpart, or has none. `cause` names the data that made it so, if it is
  /// itself the same. Returns false if it was already known to have changed. Takes effect in `carry`.
  bool mark(const Piece& piece, bool is_added, std::string_view cause = {});

  void carry();

  struct State {
    bool is_changed = false;
    bool is_added = false;
    bool is_used = false;  ///< Something refers to it. Known only if it has changed.
    std::string_view cause;
  };

  const State& state_of(const Piece& piece) const { return states_[index_of(piece)]; }

 private:
  std::size_t index_of(const Piece& piece) const {
    return static_cast<std::size_t>(&piece - anatomy_.pieces().data());
  }

  bool may_reach(const Reference& reference, const Piece& piece) const;
  void carry_from(const Piece& piece);

  const Anatomy& anatomy_;
  std::vector<Reference> by_target_;
  std::vector<State> states_;
  std::vector<const Piece*> open_;
};

}  // namespace tandem
