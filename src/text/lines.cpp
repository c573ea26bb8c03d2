#include "text/lines.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "model/error.hpp"

namespace tandem {

/// A file's text as UTF-8, a block at a time.
class TextFile {
 public:
  TextFile(const fs::path& path, const std::string& label, std::uintmax_t max_bytes)
      : label_(label.empty() ? path.generic_string() : label),
        max_bytes_(max_bytes),
        stream_(path == standard_input ? stdin : std::fopen(path.generic_string().c_str(), "rb")) {
    if (!stream_) {
      fail_to_read();
    }
    std::error_code no_size;
    if (const auto size = fs::file_size(path, no_size); !no_size) {
      require_within_limit(size);
    }
  }

  const std::string& label() const { return label_; }

  /// Returns false at the end of the file.
  bool append_block(std::string& text) {
    const std::size_t old_size = text.size();
    text.resize(old_size + block_bytes);
    const std::size_t count = std::fread(text.data() + old_size, 1, block_bytes, stream_.get());
    if (std::ferror(stream_.get()) != 0) {
      fail_to_read();
    }
    text.resize(old_size + count);
    if (bytes_read_ == 0) {
      text.erase(old_size, take_mark(std::string_view(text).substr(old_size)));
    }
    bytes_read_ += count;
    require_within_limit(bytes_read_);
    if (encoding_ != Encoding::utf8) {
      text.replace(old_size, std::string::npos, from_utf16(std::string_view(text).substr(old_size)));
    }
    return count > 0;
  }

 private:
  enum class Encoding { utf8, utf16_little, utf16_big };
  struct Close {
    void operator()(std::FILE* stream) const {
      if (stream != stdin) {
        std::fclose(stream);
      }
    }
  };

  static constexpr std::size_t block_bytes = 16384;

  std::size_t take_mark(std::string_view start) {
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
      encoding_ = start[0] == '\xFF' ? Encoding::utf16_little : Encoding::utf16_big;
      return 2;
    }
    return start.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  }

  std::string from_utf16(std::string_view bytes) {
    const std::size_t high = encoding_ == Encoding::utf16_big ? 0 : 1;
    for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
      units_ += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8 |
                                      static_cast<unsigned char>(bytes[i + 1 - high]));
    }
    // A surrogate pair can straddle two blocks.
    const bool half_pair = !units_.empty() && (units_.back() & 0xFC00) == 0xD800;
    const std::size_t whole = units_.size() - (half_pair ? 1 : 0);
    auto text = boost::nowide::utf::convert_string<char>(units_.data(), units_.data() + whole);
    units_.erase(0, whole);
    return text;
  }

  void require_within_limit(std::uintmax_t size) const {
    if (size > max_bytes_) {
      throw Error(fmt::format("{} is larger than the limit of {} MiB; check that it is the right file",
                              label_, static_cast<double>(max_bytes_) / (1 << 20)));
    }
  }

  [[noreturn]] void fail_to_read() const {
    throw Error(fmt::format("cannot read {}: {}", label_, std::strerror(errno)));
  }

  std::string label_;
  std::uintmax_t max_bytes_;
  std::unique_ptr<std::FILE, Close> stream_;
  std::uintmax_t bytes_read_ = 0;
  Encoding encoding_ = Encoding::utf8;
  std::u16string units_;
};

namespace {

constexpr char escape_byte = '\x1B';

/// The length of the ECMA-48 sequence at the start of the text, which begins with ESC.
std::size_t escape_length(std::string_view text) {
  if (text.substr(1).starts_with(']')) {
    const auto end = std::min(text.find_first_of("\a\x1B", 2), text.size());
    return text.substr(end).starts_with('\a') ? end + 1 : end;
  }
  const bool control = text.substr(1).starts_with('[');
  const char last_parameter = control ? '?' : '/';
  std::size_t end = control ? 2 : 1;
  while (end < text.size() && text[end] >= ' ' && text[end] <= last_parameter) {
    ++end;
  }
  return std::min(end + 1, text.size());
}

void copy_without_escapes(std::string_view line, std::string& plain) {
  plain.clear();
  for (auto at = line.find(escape_byte); at != std::string_view::npos; at = line.find(escape_byte)) {
    plain += line.substr(0, at);
    line.remove_prefix(at + escape_length(line.substr(at)));
  }
  plain += line;
}

}  // namespace

LineReader::LineReader(const fs::path& path, const std::string& label, std::int64_t max_bytes)
    : file_(std::make_unique<TextFile>(path, label, max_bytes)) {}

LineReader::~LineReader() = default;

const std::string& LineReader::label() const { return file_->label(); }

void LineReader::fail(std::string_view message) const {
  throw Error(fmt::format("{}:{}: {}", label(), std::max<std::size_t>(line_number_, 1), message));
}

bool LineReader::refill() {
  buffer_.erase(0, start_);
  next_feed_ -= std::min(next_feed_, start_);
  start_ = 0;
  return file_->append_block(buffer_);
}

std::size_t LineReader::find_line_end(std::size_t from) {
  const std::string_view text = buffer_;
  next_feed_ = std::min(text.find('\n', std::max(from, next_feed_)), text.size());
  return std::min(text.substr(0, next_feed_).find('\r', from), next_feed_);
}

std::optional<std::string_view> LineReader::next() {
  if (after_return_ && (start_ < buffer_.size() || refill()) && buffer_[start_] == '\n') {
    ++start_;
    after_return_ = false;
    seen_feed_ = true;
  }
  // Editors number lines by their LF, so the lone CR of a progress bar starts no new one.
  const bool same_number = after_return_ && seen_feed_;
  std::size_t length = find_line_end(start_) - start_;
  while (start_ + length == buffer_.size() && length <= max_line_bytes && refill()) {
    length = find_line_end(length);
  }
  after_return_ = false;
  if (start_ == buffer_.size()) {
    return std::nullopt;
  }
  line_number_ += same_number ? 0 : 1;
  if (length > max_line_bytes) {
    fail(fmt::format("the line is longer than the limit of {} MiB; check that it is the right file",
                     max_line_bytes >> 20));
  }
  const std::string_view line(buffer_.data() + start_, length);
  start_ += length;
  line_complete_ = start_ < buffer_.size();
  if (line_complete_) {
    after_return_ = buffer_[start_++] == '\r';
    seen_feed_ = seen_feed_ || !after_return_;
  }
  if (line.find(escape_byte) == std::string_view::npos) {
    return line;
  }
  copy_without_escapes(line, without_escapes_);
  return without_escapes_;
}

std::string read_text(const fs::path& path, const std::string& label, std::size_t max_bytes) {
  TextFile file(path, label, max_bytes);
  std::string text;
  while (file.append_block(text)) {
  }
  return text;
}

}  // namespace tandem
