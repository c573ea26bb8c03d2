#include "process/capture.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "model/error.hpp"

namespace tandem {
namespace {

constexpr std::size_t tail_bytes = 4096;
constexpr std::size_t pipe_bytes = 1 << 20;
constexpr std::chrono::milliseconds pipe_rest{10};

[[noreturn]] void fail_log(const fs::path& log) {
  throw Error(
      fmt::format("cannot write {}: {}; free some space or set TMPDIR", log.string(), std::strerror(errno)));
}

}  // namespace

Capture::Capture(const fs::path& log, bool append) : log_path_(log), rest_until_(Clock::now() + pipe_rest) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error(fmt::format("cannot create a pipe: {}", std::strerror(errno)));
  }
  read_end_ = Descriptor(ends[0]);
  write_end_ = Descriptor(ends[1]);
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  ::fcntl(ends[0], F_SETPIPE_SZ, pipe_bytes);
  if (!log.empty()) {
    if (!append) {
      ::unlink(log.c_str());  // truncating would make ext4 flush the new content on close
    }
    log_ = Descriptor(::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!log_) {
      fail_log(log);
    }
  }
}

void Capture::drain(std::string& tail) {
  static std::array<char, 65536> buffer;
  std::size_t total = 0;
  // Bounded, so that a program that never stops printing still meets its time-out.
  while (read_end_ && total <= pipe_bytes) {
    const auto count = ::read(read_end_.get(), buffer.data(), buffer.size());
    if (count == 0) {
      read_end_ = Descriptor();
    }
    if (count <= 0) {
      break;
    }
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
    total += bytes.size();
    if (log_ && !write_all(log_.get(), bytes)) {
      fail_log(log_path_);
    }
    logged_ += log_ ? count : 0;
    tail += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
    tail.erase(0, tail.size() - std::min(tail.size(), tail_bytes));
  }
  // A busy writer gets a short rest, so that it never finds the pipe full.
  rest_until_ = Clock::now() + (total >= buffer.size() ? std::chrono::microseconds(100) : pipe_rest);
}

}  // namespace tandem
