#include "process/files.hpp"

#include <boost/test/unit_test.hpp>

#include "model/host.hpp"
#include "process/file_lock.hpp"

using namespace tandem;

BOOST_AUTO_TEST_SUITE(files)

BOOST_AUTO_TEST_CASE(a_tree_with_read_only_parts_is_removed) {
  const TemporaryDirectory top;
  const fs::path file = top.path() / "tree/objects/pack";
  write_atomically(file, "");
  const auto write = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  fs::permissions(file, write, fs::perm_options::remove);
  fs::permissions(file.parent_path(), write, fs::perm_options::remove);
  remove_tree(top.path() / "tree");
  BOOST_TEST(fs::is_empty(top.path()));
}

BOOST_AUTO_TEST_CASE(a_link_adds_no_bytes_to_a_folder) {
  const TemporaryDirectory top;
  write_atomically(top.path() / "tree/own", "abc");
  write_atomically(top.path() / "outside", "defg");
  if (abilities().links) {
    fs::create_symlink(top.path() / "outside", top.path() / "tree/link");
  }
  BOOST_TEST(bulk_of(top.path() / "tree").bytes == 3U);
}

BOOST_AUTO_TEST_CASE(a_lock_excludes_others_and_is_told_to_programs_while_it_is_held) {
  const TemporaryDirectory top;
  const fs::path file = top.path() / "own.lock";
  const auto is_told = [] {
    Environment environment;
    tell_of_locks(environment);
    return environment["TANDEM_LOCKS_HELD"].value_or("").ends_with("own.lock\n");
  };
  {
    const FileLock first(file, FileLock::Mode::shared);
    const FileLock second(file, FileLock::Mode::shared);
    BOOST_TEST((is_told() && !FileLock::try_exclusive(file)));
  }
  BOOST_TEST((!is_told() && FileLock::try_exclusive(file)));
}

BOOST_AUTO_TEST_SUITE_END()
