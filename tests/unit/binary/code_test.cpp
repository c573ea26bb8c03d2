#include "binary/code.hpp"

#include <boost/test/unit_test.hpp>

#include "model/error.hpp"
#include "process/files.hpp"

using namespace tandem;

namespace {

void put_big_endian(std::string& bytes, std::size_t at, std::size_t width, std::uint32_t value) {
  for (std::size_t index = 0; index < width; ++index) {
    bytes[at + width - 1 - index] = static_cast<char>(value >> (8 * index));
  }
}

/// 32-bit and big-endian, with 1000 bytes of code, 200 of constants, 30 of data and 4 of debug information.
std::string foreign_elf() {
  std::string bytes(52 + 4 * 40, '\0');
  bytes.replace(0, 6, "\177ELF\1\2");
  put_big_endian(bytes, 32, 4, 52);
  put_big_endian(bytes, 48, 2, 4);
  std::size_t at = 52;
  for (const auto& [flags, size] : {std::pair(6U, 1000U), {2, 200}, {3, 30}, {0, 4}}) {
    put_big_endian(bytes, at + 8, 4, flags);
    put_big_endian(bytes, at + 20, 4, size);
    at += 40;
  }
  return bytes;
}

std::optional<std::uint64_t> code_size_of(std::string_view bytes) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "program", bytes);
  return code_size(folder.path() / "program");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(code_sizes)

BOOST_AUTO_TEST_CASE(code_and_constants_count_on_any_machine) {
  BOOST_TEST(code_size_of(foreign_elf()).value_or(0) == 1200U);
}

BOOST_AUTO_TEST_CASE(without_sections_the_read_only_segments_count) {
  std::string bytes = foreign_elf().substr(0, 52) + std::string(64, '\0');
  put_big_endian(bytes, 32, 4, 0);
  put_big_endian(bytes, 28, 4, 52);
  put_big_endian(bytes, 44, 2, 2);
  for (const auto& [at, flags] : {std::pair(52U, 5U), {84, 6}}) {
    put_big_endian(bytes, at, 4, 1);
    put_big_endian(bytes, at + 16, 4, 700);
    put_big_endian(bytes, at + 24, 4, flags);
  }
  BOOST_TEST(code_size_of(bytes).value_or(0) == 700U);
}

BOOST_AUTO_TEST_CASE(other_files_have_none) {
  BOOST_TEST(!code_size_of("#!/bin/sh\nexec ./program \"$@\"\n"));
  BOOST_TEST(!code_size_of(""));
  BOOST_TEST(!code_size("no such file"));
  BOOST_TEST(!code_size("."));
}

BOOST_AUTO_TEST_CASE(a_file_cut_short_is_an_error) {
  const std::string whole = foreign_elf();
  for (std::size_t length = 16; length < whole.size(); length += 13) {
    BOOST_CHECK_THROW(code_size_of(whole.substr(0, length)), Error);
  }
}

BOOST_AUTO_TEST_SUITE_END()
