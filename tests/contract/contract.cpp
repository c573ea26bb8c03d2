// Runs in a folder that test_executors.py prepared. The environment names the executor.

#include <boost/test/unit_test.hpp>
#include <cerrno>
#include <csignal>

#include "executor/executor.hpp"
#include "process/files.hpp"
#include "process/system.hpp"
#include "text/shell.hpp"

namespace tandem {
namespace {

using Words = std::vector<std::string>;

Job job_under_test() {
  Job job{.name = "contract"};
  job.device = environment_variable("CONTRACT_DEVICE").value_or("");
  job.emulator = split_words(environment_variable("CONTRACT_EMULATOR").value_or(""));
  return job;
}

bool is_remote() { return !job_under_test().device.empty(); }
bool has_only_a_shell() { return environment_variable("TANDEM_DEVICE_CC") == "none"; }

const char* hardest_descendant() { return abilities().ends_trees ? "daemon" : "orphan"; }

Side side_of(const fs::path& program, const Words& arguments = {}) {
  Side side{.command = {.argv = arguments, .directory = fs::absolute("work dir")}};
  side.command.argv.insert(side.command.argv.begin(), fs::absolute(program));
  side.artifacts = {fs::absolute(program), fs::absolute(program).parent_path() / "lib/libside.so.1.2"};
  return side;
}

std::string pattern(int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) {
    bytes += static_cast<char>(i % 256);
  }
  return bytes;
}

/// One executor serves all the cases, as one serves all the launches of a benchmark.
struct Target {
  static inline std::unique_ptr<Executor> executor;
  static inline Side subject;

  static void setup() {
    executor = make_executor(job_under_test());
    subject = executor->stage(side_of("old/subject"), {});
  }
  static void teardown() { executor.reset(); }
};

Launch launch_of(const Words& arguments, const Side& side = Target::subject) {
  Launch launch{.command = side.full_command(), .timeout = Seconds(120)};
  launch.command.argv.insert(launch.command.argv.end(), arguments.begin(), arguments.end());
  return launch;
}

Output run(const Launch& launch) { return Target::executor->run(launch); }

std::string printed(const Launch& launch) {
  const Output output = run(launch);
  BOOST_TEST_REQUIRE(output.succeeded(), "code " << output.code << ": " << output.tail);
  return output.tail;
}

std::string printed(const Words& arguments) { return printed(launch_of(arguments)); }

fs::path in_scratch(const std::string& name) { return Target::executor->scratch() / name; }

std::optional<std::string> fetched(const fs::path& file) {
  const auto copy = Target::executor->fetch(file);
  return copy ? read_bytes(*copy) : std::nullopt;
}

const Words awkward_words{"",          " ",        "a b",   "it's",         "\"q\"",     "$HOME",
                          "$(exit 1)", "`exit 1`", "a\\",   "\\n",          "a\nb\n",    "\r\t",
                          "*",         "~",        "-n",    "--",           "a=b",       "#!;&|<>",
                          "{ }",       "%s",       "größe", "\xff\x01\x7f", "/etc/hosts"};

}  // namespace

BOOST_TEST_GLOBAL_FIXTURE(Target);

BOOST_AUTO_TEST_SUITE(executor_contract)

BOOST_AUTO_TEST_CASE(arguments_arrive_as_written) {
  Words arguments{"echo"};
  std::string expected;
  for (const auto& word : awkward_words) {
    arguments.push_back(word);
    expected += "[" + word + "]";
  }
  const Side staged = Target::executor->stage(side_of("old/subject", arguments), {});
  BOOST_TEST(printed(launch_of({}, staged)) == expected);
}

BOOST_AUTO_TEST_CASE(variables_are_set_and_removed_for_one_run) {
  const std::string value = join_words(awkward_words);
  for (const char* name : {"WORDS", "not.a-shell-name"}) {
    Launch launch = launch_of({"getenv", name});
    launch.command.environment[name] = value;
    BOOST_TEST(printed(launch) == value);
    BOOST_TEST(printed({"getenv", name}) == "unset");
  }
  Launch launch = launch_of({"getenv", "HOME"});
  BOOST_TEST(printed(launch) != "unset");
  launch.command.environment["HOME"] = std::nullopt;
  BOOST_TEST(printed(launch) == "unset");
}

BOOST_AUTO_TEST_CASE(standard_input_is_empty) { BOOST_TEST(printed(Words{"cat"}).empty()); }

BOOST_AUTO_TEST_CASE(exit_statuses_pass_through) {
  for (const int status : {0, 1, 7, 127, 255}) {
    const Output output = run(launch_of({"exit", std::to_string(status)}));
    BOOST_TEST((output.ending == Ending::exited));
    BOOST_TEST(output.code == status);
  }
}

BOOST_AUTO_TEST_CASE(a_crash_is_a_signal) {
  const Output output = run(launch_of({"crash"}));
  BOOST_TEST((output.ending == Ending::signalled));
  BOOST_TEST(output.code == SIGSEGV);
}

BOOST_AUTO_TEST_CASE(a_bare_name_is_the_targets_own_program) {
  const Side staged = Target::executor->stage({.command = {.argv = {"uname", "-s"}}}, {});
  BOOST_TEST(printed(launch_of({}, staged)) == "Linux\n");
}

BOOST_AUTO_TEST_CASE(what_is_missing_does_not_start) {
  for (const Command& command : {Command{.argv = {"no-such-program"}}, Command{.argv = {"/no/such/program"}},
                                 Command{.argv = {"uname"}, .directory = "/no/such/folder"}}) {
    const Output output = run({.command = command});
    BOOST_TEST((output.ending == Ending::not_started));
    BOOST_TEST(output.code == ENOENT);
  }
}

BOOST_AUTO_TEST_CASE(logs_hold_every_byte) {
  const TemporaryDirectory logs;
  Launch launch = launch_of({"print", "300000"});
  const std::string tail = printed(launch);
  BOOST_TEST(tail.ends_with("complaint"));
  BOOST_TEST(tail.size() <= 8192);

  launch.log = logs.path() / "out";
  printed(launch);
  BOOST_TEST((read_bytes(launch.log) == pattern(300000) + "complaint"));

  launch.error_log = logs.path() / "err";
  printed(launch);
  BOOST_TEST((read_bytes(launch.log) == pattern(300000)));
  BOOST_TEST((read_bytes(launch.error_log) == "complaint"));
}

BOOST_AUTO_TEST_CASE(no_descendant_outlives_a_run) {
  printed({hardest_descendant(), in_scratch("lock"), "0"});
  printed({"lock", in_scratch("lock")});
}

BOOST_AUTO_TEST_CASE(a_time_out_ends_everything) {
  Launch launch = launch_of({hardest_descendant(), in_scratch("lock"), "600"});
  launch.timeout = Seconds(0.3);
  BOOST_TEST((run(launch).ending == Ending::timed_out));
  printed({"lock", in_scratch("lock")});
}

BOOST_AUTO_TEST_CASE(each_side_loads_its_own_library) {
  const Side other = Target::executor->stage(side_of("the new/subject's twin"), {});
  BOOST_TEST(printed(launch_of({"side"}, other)) == "new");
  BOOST_TEST(printed(Words{"side"}) == "old");
  if (is_remote()) {
    BOOST_TEST(other.command.argv[0].size() == Target::subject.command.argv[0].size());
  }
}

BOOST_AUTO_TEST_CASE(data_is_found_by_relative_and_absolute_paths) {
  const std::vector<fs::path> data{fs::absolute("inputs/"), fs::absolute("work dir/it's here")};
  for (const auto& [path, content] :
       std::map<std::string, std::string>{{"it's here", "near"},
                                          {"../inputs/empty", ""},
                                          {fs::absolute("inputs/deep/all bytes"), pattern(512)}}) {
    const Side staged = Target::executor->stage(side_of("old/subject", {"cat", path}), data);
    BOOST_TEST(printed(launch_of({}, staged)) == content);
  }
}

BOOST_AUTO_TEST_CASE(a_result_file_is_never_stale) {
  Executor& executor = *Target::executor;
  const fs::path file = in_scratch("it's a $result");
  for (const int size : {100000, 3, -1, 0, 70000, -1}) {
    executor.remove(file);
    BOOST_TEST(!fetched(file));
    printed(size < 0 ? Words{"echo"} : Words{"write", file, std::to_string(size)});
    BOOST_TEST((fetched(file) == (size < 0 ? std::nullopt : std::optional(pattern(size)))));
    BOOST_TEST((executor.file_size(file) == (size < 0 ? std::nullopt : std::optional<std::uintmax_t>(size))));
  }
  printed({"write", file, "5"});
  BOOST_TEST((fetched(file) == pattern(5)));
  executor.remove(file);
  BOOST_TEST(!executor.file_size(file));
}

BOOST_AUTO_TEST_CASE(a_folder_comes_back_whole) {
  Executor& executor = *Target::executor;
  const TemporaryDirectory home;
  const fs::path folder = in_scratch("raw profiles");
  const std::string long_name = "src#CMakeFiles#" + std::string(200, 'x') + ".gcda";
  printed({"mkdir", folder});
  printed({"mkdir", folder / "deep"});
  printed({"write", folder / long_name, "70000"});
  printed({"write", folder / "deep/-empty", "0"});
  executor.fetch_folder(folder, home.path() / "first");
  BOOST_TEST((read_bytes(home.path() / "first" / long_name) == pattern(70000)));
  BOOST_TEST((read_bytes(home.path() / "first/deep/-empty") == ""));

  printed({"link", "..", folder / "way out"});
  BOOST_CHECK_THROW(executor.fetch_folder(folder, home.path() / "second"), Error);

  executor.remove_folder(folder);
  executor.remove_folder(folder);
  executor.fetch_folder(folder, home.path() / "third");
  BOOST_TEST(fs::is_empty(home.path() / "third"));
}

BOOST_AUTO_TEST_CASE(usage_is_the_programs_or_absent) {
  const Usage usage = run(launch_of({"work"})).usage;
  BOOST_TEST(usage.wall.count() >= (has_only_a_shell() ? 0.05 : 0.1));
  BOOST_TEST(usage.cpu.has_value() == !has_only_a_shell());
  BOOST_TEST(usage.max_rss_bytes.has_value() == !has_only_a_shell());
  if (usage.cpu && usage.max_rss_bytes) {
    BOOST_TEST(usage.cpu->count() > 0);
    BOOST_TEST(*usage.max_rss_bytes >= 30 << 20);
  }
}

BOOST_AUTO_TEST_CASE(a_run_stays_on_its_core) {
  Launch launch = launch_of({"cores"});
  const int core = Target::executor->quiet_core().value_or(allowed_cores().back());
  launch.core = core;
  if (abilities().pinning) {
    BOOST_TEST(printed(launch) == std::to_string(core) + " of 1");
  } else {
    BOOST_TEST((run(launch).ending == Ending::not_started));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace tandem
