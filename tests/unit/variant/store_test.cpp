#include "variant/store.hpp"

#include <boost/test/unit_test.hpp>

#include "process/files.hpp"

namespace tandem {

BOOST_AUTO_TEST_SUITE(store)

BOOST_AUTO_TEST_CASE(a_history_is_kept_as_far_as_it_fits_and_three_builds_more) {
  const TemporaryDirectory folder;
  const Store store(Project{.build_dir = folder.path()});
  const auto now = fs::file_time_type::clock::now();
  std::vector<fs::path> builds;
  for (int age = 8; age > 0; --age) {
    const std::string commit = std::to_string(age);
    const fs::path sources = store.sources_folder(commit, "");
    write_atomically(sources / "code", std::string(400, 'x'));
    builds.insert(builds.begin(), store.build_folder("one family", commit, sources));
    write_atomically(builds.front() / "object", std::string(600, 'x'));
    fs::last_write_time(builds.front().generic_string() + ".used", now - std::chrono::hours(age));
    store.mark_as_history(1);
  }
  store.prune(8000);
  BOOST_TEST((store.build_folders() == builds));
  store.prune(2999);
  builds.resize(2 + 3);
  BOOST_TEST((store.build_folders() == builds));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
