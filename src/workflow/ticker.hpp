#pragma once

#include <future>

#include "model/progress.hpp"

namespace tandem {

/// Shows the time that has passed each second, for work that reports nothing itself.
class Ticker {
 public:
  /// `show` is called on another thread, until this is destroyed.
  explicit Ticker(OnProgress show);
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;
  ~Ticker() { done_.set_value(); }

 private:
  std::promise<void> done_;
  std::future<void> ticking_;  ///< Its destructor waits for the thread.
};

}  // namespace tandem
