#include "text/lines.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/files.hpp"
#include "text/strings.hpp"

using namespace tandem;

namespace {

using TextLines = std::vector<std::string>;

struct SavedText {
  explicit SavedText(std::string_view bytes) { write_atomically(path, bytes); }
  TemporaryDirectory folder;
  fs::path path = folder.path() / "text";
};

TextLines lines_of(std::string_view bytes) {
  const SavedText saved(bytes);
  LineReader reader(saved.path, "log");
  TextLines lines;
  while (const auto line = reader.next()) {
    lines.emplace_back(*line);
  }
  return lines;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + std::u16string(text)) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

auto says(const char* part) {
  return [=](const Error& error) { return contains(error.what(), part); };
}

}  // namespace

BOOST_AUTO_TEST_SUITE(line_reader)

BOOST_AUTO_TEST_CASE(any_lines_survive_any_ending_across_blocks) {
  std::mt19937 random(1);
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    TextLines lines;
    std::string bytes = "\xEF\xBB\xBF";
    for (int i = 0; i < 40000; ++i) {
      lines.emplace_back(i % 9000 == 1 ? 50000 : random() % 3, static_cast<char>('a' + i % 26));
      bytes += lines.back() + ending;
    }
    BOOST_TEST((lines_of(bytes) == lines));
  }
}

BOOST_AUTO_TEST_CASE(utf16_keeps_pairs_that_straddle_a_block) {
  std::u16string wide;
  std::string narrow;
  for (int i = 0; i < 20000; ++i) {
    wide += u"\U0001D6AB";
    narrow += "\U0001D6AB";
  }
  for (const bool big_endian : {false, true}) {
    BOOST_TEST((lines_of(as_utf16(wide + u"\r\nb", big_endian)) == TextLines{narrow, "b"}));
  }
}

BOOST_AUTO_TEST_CASE(terminal_codes_are_removed) {
  BOOST_TEST(lines_of("\x1B[1;32ma\x1B[0m\x1B[K b\x1B(B\x1B]0;title\a c\x1B]8;;link\x1B\\d\x1B") ==
             TextLines{"a b cd"});
}

BOOST_AUTO_TEST_CASE(a_progress_bar_does_not_shift_line_numbers) {
  const SavedText saved("first\n10%\r100%\r\nlast");
  LineReader reader(saved.path, "log");
  while (reader.next() != "last") {
    BOOST_TEST_REQUIRE(reader.line_complete());
  }
  BOOST_TEST(!reader.line_complete());
  BOOST_CHECK_EXCEPTION(reader.fail("bad"), Error, says("log:3: bad"));
}

BOOST_AUTO_TEST_CASE(limits_and_unreadable_files_are_refused) {
  const SavedText saved(std::string(3 << 20, 'a'));
  BOOST_CHECK_EXCEPTION(read_text(saved.path, "log", 2 << 20), Error, says("limit of 2 MiB"));
  if (conventions().null_device == "/dev/null") {
    BOOST_CHECK_EXCEPTION(read_text("/dev/zero", "log", 1 << 20), Error, says("limit of 1 MiB"));
    BOOST_CHECK_EXCEPTION(LineReader("/dev/zero").next(), Error, says("/dev/zero:1: the line is longer"));
    BOOST_CHECK_EXCEPTION(read_text(saved.folder.path()), Error, says("Is a directory"));
  }
  BOOST_CHECK_EXCEPTION(read_text("missing.txt"), Error, says("cannot read missing.txt"));
}

BOOST_AUTO_TEST_SUITE_END()
