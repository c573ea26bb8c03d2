#pragma once

#include <functional>
#include <string>
#include <vector>

#include "executor/executor.hpp"
#include "process/files.hpp"

namespace tandem::fake {

/// What a program printed, and how it ended.
struct Printed {
  std::string text;
  int status = 0;
};

using Behaviour = std::function<Printed(const Command&)>;

/// Starts nothing, and records each launch. Every run takes a millisecond.
class RecordingExecutor : public Executor {
 public:
  RecordingExecutor(std::vector<Launch>& launches, Behaviour behaviour)
      : launches_(launches), behaviour_(std::move(behaviour)) {}

  Side stage(const Side& side, std::span<const fs::path> /*data*/) override { return side; }
  fs::path scratch() override { return folder_.path(); }

  Output run(const Launch& launch) override {
    launches_.push_back(launch);
    const Printed printed = behaviour_(launch.command);
    if (!launch.log.empty()) {
      write_atomically(launch.log, printed.text);
    }
    return {.code = printed.status, .tail = printed.text, .usage = {.wall = Seconds(0.001)}};
  }

  std::optional<fs::path> fetch(const fs::path& /*file*/) override { return std::nullopt; }
  std::optional<std::uintmax_t> file_size(const fs::path& /*file*/) override { return std::nullopt; }
  void remove(const fs::path& /*file*/) override {}

 private:
  std::vector<Launch>& launches_;
  Behaviour behaviour_;
  TemporaryDirectory folder_;
};

/// For programs that print lines such as "case parse 100".
inline HarnessSettings printed_times() {
  return {.name = "regex", .scores = {{"t", R"(case (?<name>\w+) (\d+))", "ms"}}};
}

}  // namespace tandem::fake
