#include "process/unix/capture.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "process/unix/descriptors.hpp"
#include "process/unix/kernel.hpp"

namespace tandem {
namespace {

constexpr std::chrono::milliseconds pipe_rest{10};

}  // namespace

Capture::Capture(const fs::path& log, bool append)
    : transcript_(log, append), rest_until_(Clock::now() + pipe_rest) {
  std::tie(read_end_, write_end_) = make_pipe();
  ::fcntl(read_end_.get(), F_SETFL, O_NONBLOCK);
  kernel::enlarge_pipe(read_end_.get(), Transcript::pipe_bytes);
}

void Capture::drain(std::string& tail) {
  static std::array<char, 65536> buffer;
  std::size_t total = 0;
  // Bounded, so that a program that never stops printing still meets its time-out.
  while (read_end_ && total <= Transcript::pipe_bytes) {
    const auto count = ::read(read_end_.get(), buffer.data(), buffer.size());
    if (count == 0) {
      read_end_ = Descriptor();
    }
    if (count <= 0) {
      break;
    }
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
    total += bytes.size();
    transcript_.add(bytes, tail);
  }
  // A busy writer gets a short rest, so that it never finds the pipe full.
  rest_until_ = Clock::now() + (total >= buffer.size() ? std::chrono::microseconds(100) : pipe_rest);
}

}  // namespace tandem
