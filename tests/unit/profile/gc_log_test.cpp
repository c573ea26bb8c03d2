#include "profile/gc_log.hpp"

#include <boost/test/unit_test.hpp>
#include <random>

#include "model/error.hpp"
#include "process/files.hpp"
#include "text/shell.hpp"

using namespace tandem;
namespace tools = boost::test_tools;

namespace {

std::optional<GcSummary> gc_in(std::string_view text) {
  const TemporaryDirectory folder;
  write_atomically(folder.path() / "log", text);
  return read_gc_log(folder.path() / "log");
}

std::string gc_capture(const std::string& name) { return read_bytes("gc/" + name + ".txt").value_or(""); }

void check_gc(std::string_view text, const std::map<std::string, int>& collections, double pause_ms) {
  const GcSummary summary = gc_in(text).value_or(GcSummary{.pause_ns = -1});
  for (const auto& [kind, count] : summary.collections) {
    BOOST_TEST((collections.contains(kind) && collections.at(kind) == count), kind << ": " << count);
  }
  BOOST_TEST(summary.collections.size() == collections.size());
  BOOST_TEST(summary.pause_ns / 1e6 == pause_ms, tools::tolerance(1e-9));
}

Command with_gc_log(std::string_view line, std::string_view runtime) {
  Command command{split_words(line), {{"JAVA_TOOL_OPTIONS", "-Xmx1g"}, {"DART_VM_OPTIONS", std::nullopt}}};
  request_gc_log(command, runtime);
  return command;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gc_logs)

BOOST_AUTO_TEST_CASE(dart) { check_gc(gc_capture("dart-3.12"), {{"Scavenge (new space)", 6}}, 25.0); }

BOOST_AUTO_TEST_CASE(older_dart_layouts_share_the_first_cells) {
  check_gc(
      "[ main.dart:m , MarkSweep( old space), 7, 0.52, 11.5, 2048, 0, 4096, 4096, 0.1, 0.2, ]\n"
      "[ main         ,  StartCMark(   promotion),    8,   0.60,   0.5,   2.0,   0.5, ]\n",
      {{"MarkSweep (old space)", 1}, {"StartCMark (promotion)", 1}}, 12.0);
}

BOOST_AUTO_TEST_CASE(serial_and_parallel) {
  check_gc(gc_capture("jdk17-serial"), {{"Young (Allocation Failure)", 9}, {"Full (System.gc())", 1}},
           55.015);
  check_gc(gc_capture("jdk17-parallel"),
           {{"Young (Allocation Failure)", 14}, {"Young (System.gc())", 1}, {"Full (System.gc())", 1}},
           42.589);
}

BOOST_AUTO_TEST_CASE(g1) {
  check_gc(gc_capture("jdk17-g1"),
           {{"Young (Normal) (G1 Evacuation Pause)", 9},
            {"Young (Concurrent Start) (G1 Evacuation Pause)", 1},
            {"Concurrent cycle", 1},
            {"Full (System.gc())", 1}},
           41.368);
}

BOOST_AUTO_TEST_CASE(shenandoah_counts_a_cycle_once_with_its_trigger) {
  check_gc(gc_capture("jdk17-shenandoah"),
           {{"Concurrent cycle (Learning)", 5},
            {"Concurrent cycle (Free is below minimum threshold)", 2},
            {"Concurrent cycle (Explicit GC request)", 1}},
           0.589);
}

BOOST_AUTO_TEST_CASE(zgc_counts_pauses_and_not_concurrent_work) {
  check_gc(gc_capture("jdk17-z"),
           {{"Garbage Collection (Allocation Stall)", 3}, {"Garbage Collection (System.gc())", 1}}, 0.073);
  check_gc(
      "[1,2s][gc,phases] GC(0) Y: Pause Mark Start (Major) 0,015ms\n"
      "[1,3s][gc,phases] GC(0) O: Pause Mark End 0,010ms\n"
      "[1,4s][gc] GC(0) Major Collection (Warmup) 26M(10%)->12M(5%) 0,100s\n",
      {{"Major Collection (Warmup)", 1}}, 0.025);
}

BOOST_AUTO_TEST_CASE(a_full_collection_inside_a_young_one_is_timed_once) {
  check_gc(
      "[gc] GC(3) Pause Full (Allocation Failure) 70M->10M(90M) 7.000ms\n"
      "[gc] GC(2) Pause Young (Allocation Failure) 70M->10M(90M) 7.250ms\n",
      {{"Full (Allocation Failure)", 1}, {"Young (Allocation Failure)", 1}}, 7.25);
}

BOOST_AUTO_TEST_CASE(a_line_logged_twice_counts_once_and_a_second_jvm_counts_again) {
  const std::string jvm =
      "[0.1s][info][gc] Using G1\n[gc] Using G1\n"
      "[0.2s][info][gc,start] GC(0) Pause Full (System.gc())\n"
      "[0.2s][info][gc] GC(0) Pause Full (System.gc()) 3M->1M(8M) 2.000ms\n"
      "[gc] GC(0) Pause Full (System.gc()) 3M->1M(8M) 2.000ms\n";
  check_gc(jvm, {{"Full (System.gc())", 1}}, 2);
  check_gc(jvm + jvm, {{"Full (System.gc())", 2}}, 4);
}

BOOST_AUTO_TEST_CASE(no_log_is_not_zero_collections) {
  BOOST_TEST(!gc_in("Using 4 threads\n[1, 2, 3]\n"));
  check_gc("[gc] Using Serial\n", {}, 0);
}

BOOST_AUTO_TEST_CASE(the_programs_own_output_changes_nothing) {
  std::mt19937 random(11);
  const std::vector<std::string> chatter{"progress 50%", "[a, b(c), 1, ]\n", "GC(x) Pause\r\n",
                                         "\xff\xfe\n",   "Using a cache\n",  std::string(5000, '[')};
  for (const char* name : {"dart-3.12", "jdk17-g1", "jdk17-shenandoah", "jdk17-z"}) {
    const std::string clean = gc_capture(name);
    const GcSummary expected = gc_in(clean).value_or(GcSummary{});
    for (int attempt = 0; attempt < 5; ++attempt) {
      std::string noisy;
      for (const char character : clean) {
        noisy += character == '\n' ? "\r\n" + chatter[random() % chatter.size()] : std::string(1, character);
      }
      check_gc(noisy, expected.collections, expected.pause_ns / 1e6);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_dart_flag_goes_to_the_runtime_and_never_to_the_program) {
  BOOST_TEST(join_words(with_gc_log("nice /sdk/dartaotruntime a.aot x", "auto").argv) ==
             "nice /sdk/dartaotruntime --verbose-gc a.aot x");
  BOOST_TEST(join_words(with_gc_log("./vm.sh a.aot", "auto").argv) == "./vm.sh --verbose-gc a.aot");
  const Command compiled = with_gc_log("./formatter main.dart", "auto");
  BOOST_TEST(join_words(compiled.argv) == "./formatter main.dart");
  BOOST_TEST(compiled.environment.at("DART_VM_OPTIONS").value_or("") == "--verbose-gc");
}

BOOST_AUTO_TEST_CASE(the_users_jvm_options_are_kept) {
  const Command command = with_gc_log("java -jar a.jar", "jvm");
  BOOST_TEST(command.environment.at("JAVA_TOOL_OPTIONS").value_or("").starts_with("-Xmx1g -Xlog:gc"));
  BOOST_CHECK_THROW(require_gc_runtime("golang"), UsageError);
}

BOOST_AUTO_TEST_SUITE_END()
