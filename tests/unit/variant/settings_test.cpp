#include "variant/settings.hpp"

#include <boost/test/unit_test.hpp>

#include "model/host.hpp"
#include "process/files.hpp"
#include "variant/defaults.hpp"
#include "variant/paths.hpp"

namespace tandem {
namespace {

std::string moved(const std::string& text) {
  return redirect_mentions(text, "/my src", [](const std::string& below) { return "/old" + below; });
}

}  // namespace

BOOST_AUTO_TEST_SUITE(forwarding)

BOOST_AUTO_TEST_CASE(a_path_is_found_in_each_spelling_that_the_system_has) {
  const std::string flags = R"(/IC:/src/include /W4 -Ic:\SRC\lib /IC:/src2)";
  BOOST_TEST(move_mentions(flags, "C:/src", "D:/old") ==
             (conventions().backslash_in_paths ? R"(/ID:/old/include /W4 -ID:/old\lib /IC:/src2)"
                                               : R"(/ID:/old/include /W4 -Ic:\SRC\lib /IC:/src2)"));
}

BOOST_AUTO_TEST_CASE(only_whole_paths_are_redirected) {
  BOOST_TEST(moved("/my src") == "/old");
  BOOST_TEST(moved("-I/my src/a b -L/my src -g") == "-I/old/a b -L/old -g");
  BOOST_TEST(moved("/my src/a;/usr;/my src:x") == "/old/a;/usr;/old:x");
  BOOST_TEST(moved("--in=\"/my src/a\"") == "--in=\"/old/a\"");
  for (const std::string other : {"/my src2/a", "/home/my src/a", "/my src copy/a", ""}) {
    BOOST_TEST(moved(other) == other);
  }
}

BOOST_AUTO_TEST_CASE(defaults_are_read_as_people_write_them) {
  const std::map<std::string, std::string> expected = {{"A", "ON"}, {"B", "OFF"}, {"C", "1.2"}, {"D", "a b"}};
  BOOST_TEST((declared_defaults(
                  "\xEF\xBB\xBF"
                  "option(A \"Say \\\"(so)\\\"\" ON)\r\n  OPTION (B\n \"\")\n# option(X \"\" ON)\n"
                  "set(C 1.2 CACHE STRING \"\")\nset(Y 1)\nset(D \"a b\"\r\n CACHE PATH \"\")") == expected));
}

BOOST_AUTO_TEST_CASE(inputs_stay_and_outputs_move) {
  const TemporaryDirectory scratch;
  const std::string root = scratch.path().generic_string();
  const std::string source = root + "/project";
  const std::string build_dir = source + "/build";
  write_atomically(root + "/old/data/file", "");
  write_atomically(build_dir + "/CMakeCache.txt",
                   "# A comment: with=signs\n\"odd:name\":STRING='ends in a blank "
                   "'\nSECRET:INTERNAL=1\nCMAKE_BUILD_TYPE:STRING=Release\n"
                   "DATA:PATH=" +
                       source + "/data\nVENDOR_ROOT:PATH=" + source +
                       "/untracked\n"
                       "GENERATED:PATH=" +
                       build_dir +
                       "/gen\nFETCHCONTENT_BASE_DIR:PATH=/elsewhere\n"
                       "CMAKE_RUNTIME_OUTPUT_DIRECTORY:PATH=" +
                       build_dir +
                       "/bin\n"
                       "//The directory containing a CMake configuration file for fmt.\nfmt_DIR:PATH=" +
                       build_dir + "/conan\n");
  const Project project{.source_dir = source, .build_dir = build_dir, .config = "Release"};
  std::map<std::string, std::string> values;
  for (const auto& [name, entry] : variant_settings(
           project, {.user_root = source, .source_root = root + "/old"}, forwardable_settings(project, {}))) {
    values[name] = entry.value;
  }
  const std::map<std::string, std::string> expected = {
      {"odd:name", "ends in a blank "},
      {"DATA", root + "/old/data"},
      {"VENDOR_ROOT", source + "/untracked"},
      {"CMAKE_RUNTIME_OUTPUT_DIRECTORY", std::string(variant_build_mark) + "/bin"},
      {"fmt_DIR", build_dir + "/conan"},
      {"CMAKE_BUILD_TYPE", "Release"}};
  BOOST_TEST((values == expected));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
