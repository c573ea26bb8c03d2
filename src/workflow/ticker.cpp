#include "workflow/ticker.hpp"

namespace tandem {

Ticker::Ticker(OnProgress show) {
  ticking_ = std::async(std::launch::async, [show = std::move(show), done = done_.get_future()] {
    const auto started = std::chrono::steady_clock::now();
    while (done.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
      show({.elapsed = std::chrono::steady_clock::now() - started});
    }
  });
}

}  // namespace tandem
