#include "executor/archive.hpp"

#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "model/error.hpp"
#include "process/files.hpp"
#include "process/run.hpp"

namespace tandem {
namespace {

const std::string archive_end(1024, '\0');

std::string tar_entry(const std::string& name, char type = '0', std::string content = "content") {
  std::string header(512, '\0');
  header.replace(0, name.size(), name);
  header.replace(124, 11, fmt::format("{:011o}", content.size()));
  header.replace(148, 9, std::string(8, ' ') + type);
  header.replace(148, 7, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)) + '\0');
  content.resize((content.size() + 511) / 512 * 512);
  return header + content;
}

}  // namespace

struct Extraction {
  TemporaryDirectory home;
  fs::path destination = home.path() / "deep" / "out";

  void check_refused(const std::string& entries) const {
    BOOST_CHECK_THROW(extract_archive(tar_entry("harmless") + entries + archive_end, destination), Error);
    BOOST_TEST(!fs::exists(destination / "harmless"));
  }
};

BOOST_FIXTURE_TEST_SUITE(archive, Extraction)

BOOST_AUTO_TEST_CASE(every_format_of_tar_keeps_long_names) {
  const fs::path name = fs::path(std::string(90, 'd')) / (std::string(90, 'f') + " #ö.gcda");
  write_atomically(home.path() / "in" / name, std::string(513, 'x'));
  for (const std::string format : {"gnu", "pax", "ustar"}) {
    const auto packed = run_tool(
        {{"tar", "--format=" + format, "-C", (home.path() / "in").generic_string(), "-cf", "-", "."}});
    extract_archive(packed.out, destination / format);
    BOOST_TEST((read_bytes(destination / format / name) == std::string(513, 'x')), format);
  }
}

BOOST_AUTO_TEST_CASE(no_name_leads_outside) {
  for (const std::string& name : {std::string("../x"), std::string("a/../../x"), std::string("."),
                                  std::string(), (home.path() / "x").generic_string()}) {
    BOOST_TEST_CONTEXT(name) { check_refused(tar_entry(name)); }
  }
  check_refused(tar_entry("../", '5', ""));
  check_refused(tar_entry("././@LongLink", 'L', "../x") + tar_entry("short"));
  check_refused(tar_entry("header", 'x', "13 path=../x\n") + tar_entry("short"));
  BOOST_TEST(fs::is_empty(home.path()));
}

BOOST_AUTO_TEST_CASE(links_and_special_files_are_refused) {
  for (const char type : {'1', '2', '3', '4', '6', 'S'}) {
    check_refused(tar_entry("special", type, ""));
  }
}

BOOST_AUTO_TEST_CASE(a_link_already_there_is_not_followed) {
  fs::create_directories(destination);
  fs::create_directory_symlink(home.path(), destination / "folder");
  fs::create_symlink(home.path() / "x", destination / "file");
  check_refused(tar_entry("./folder/x"));
  check_refused(tar_entry("file"));
  BOOST_TEST(!fs::exists(home.path() / "x"));
}

BOOST_AUTO_TEST_CASE(an_archive_cut_anywhere_before_its_end_writes_nothing) {
  const std::string entries = tar_entry("a") + tar_entry("b", '0', std::string(700, '\0'));
  for (std::size_t size = 0; size <= entries.size(); size += 64) {
    BOOST_CHECK_THROW(extract_archive(entries.substr(0, size), destination), Error);
  }
  BOOST_TEST(fs::is_empty(home.path()));
}

BOOST_AUTO_TEST_CASE(random_names_and_records_stay_inside) {
  const std::vector<std::string> pieces{"a", "b", ".", "..", "/", "/a", "9 ", "path=", "\n", "1"};
  std::mt19937 random(8);
  const auto text = [&] {
    std::string joined = "./";
    for (auto count = random() % 5; count > 0; --count) {
      joined += pieces[random() % pieces.size()];
    }
    return joined;
  };
  int extracted = 0;
  for (int i = 0; i < 600; ++i) {
    const std::string first =
        tar_entry(text(), "05Lx"[random() % 4], i % 2 == 0 ? text() : "9" + text().substr(2));
    try {
      extract_archive(fmt::format("{}{}{}", first, tar_entry(text()), archive_end), destination);
      ++extracted;
    } catch (const Error& error) {
      BOOST_TEST(*error.what() != '\0');
    }
    fs::remove_all(destination);
    fs::remove(destination.parent_path());
    BOOST_TEST_REQUIRE(fs::is_empty(home.path()));
  }
  BOOST_TEST(extracted > 50);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
