#include "variant/edits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <random>

using namespace tandem;

namespace {

std::string patch_of(std::string_view name, std::string_view lines) {
  return fmt::format("diff --git a/x b/x\nindex 1..2 100644\n--- a/x\n+++ {}\n@@ -1,9 +1,9 @@\n{}", name,
                     lines);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(edits)

BOOST_AUTO_TEST_CASE(an_edit_has_its_lines_and_the_blocks_around_it) {
  const auto edits =
      parse_edits(patch_of("b/a b.cpp\t",
                           " class Index {\r\n  public:\r\n   int add() { return 1; }\r\n"
                           "   int search()\r\n   {\r\n-    old();\r\n+    // Why.\r\n+    one();\r\n"
                           "+    two();\r\n   }\r\n };\r\n"));
  BOOST_TEST_REQUIRE(edits.size() == 1U);
  BOOST_TEST((edits[0].lines == LineRange{"a b.cpp", 7, 8}));
  const std::vector<std::string> text{"class Index {\r", "  int search()\r", "    old();\r", "    one();\r",
                                      "    two();\r"};
  BOOST_TEST(edits[0].text == text, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(comments_and_deleted_files_are_no_edits) {
  BOOST_TEST(
      parse_edits(patch_of("b/a.c", " int a;\n-// Old.\n+// New.\n+\n") + patch_of("/dev/null", "-int b;\n"))
          .empty());
}

BOOST_AUTO_TEST_CASE(code_that_looks_like_a_patch_is_code) {
  const auto edits =
      parse_edits(patch_of(R"("b/a\"b.c")", " int a;\n--- a;\n+++ a;\n\\ No newline at end of file\n"));
  BOOST_TEST_REQUIRE(edits.size() == 1U);
  BOOST_TEST((edits[0].lines == LineRange{"a\"b.c", 2, 2}));
}

BOOST_AUTO_TEST_CASE(every_added_line_lies_in_exactly_one_edit) {
  std::mt19937 random(3);
  for (int attempt = 0; attempt < 200; ++attempt) {
    std::string lines = " first();\n";
    std::vector<int> added;
    for (int number = 1; number < 30;) {
      const char mark = " +-"[random() % 3];
      lines += mark + std::string(random() % 6, ' ') + "code();\n";
      number += mark == '-' ? 0 : 1;
      added.insert(added.end(), mark == '+' ? 1 : 0, number);
    }
    const auto edits = parse_edits(patch_of("b/a.c", lines));
    for (const int number : added) {
      const auto holds = [&](const Edit& edit) {
        return edit.lines.first <= number && number <= edit.lines.last;
      };
      BOOST_TEST(std::ranges::count_if(edits, holds) == 1);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
