#include "process/transcript.hpp"

#include <fmt/core.h>

#include <cstring>

#include "model/error.hpp"
#include "process/backend.hpp"

namespace tandem {
namespace {

constexpr std::size_t tail_bytes = 4096;

[[noreturn]] void fail_log(const fs::path& log) {
  throw Error(
      fmt::format("cannot write {}: {}; free some space or set TMPDIR", log.string(), std::strerror(errno)));
}

}  // namespace

Transcript::Transcript(const fs::path& log, bool append) : path_(log) {
  if (log.empty()) {
    return;
  }
  if (std::error_code ignored; !append) {
    fs::remove(log, ignored);  // truncating would make ext4 flush the new content on close
  }
  log_ = backend::open_to_append(log);
  if (!log_) {
    fail_log(log);
  }
}

void Transcript::add(std::string_view bytes, std::string& tail) {
  if (log_ && !write_all(log_.get(), bytes)) {
    fail_log(path_);
  }
  logged_ += log_ ? std::ssize(bytes) : 0;
  tail += bytes.substr(bytes.size() - std::min(bytes.size(), tail_bytes));
  tail.erase(0, tail.size() - std::min(tail.size(), tail_bytes));
}

}  // namespace tandem
