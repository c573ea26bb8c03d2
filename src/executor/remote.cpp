#include "executor/remote.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "executor/archive.hpp"
#include "executor/transport.hpp"
#include "process/signals.hpp"
#include "text/numbers.hpp"
#include "text/shell.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

constexpr int most_losses = 2;
constexpr int most_connection_attempts = 3;

/// A run must span this many steps of a coarse clock for a change of a few percent to show at all.
constexpr int least_ticks = 20;

/// As many as assets/helper.c takes.
constexpr std::size_t most_files_with_a_run = 32;

Output read_ending(const Reply& reply) {
  static const std::map<std::string_view, Ending> endings{{"exited", Ending::exited},
                                                          {"signalled", Ending::signalled},
                                                          {"timed_out", Ending::timed_out},
                                                          {"not_started", Ending::not_started},
                                                          {"flooded", Ending::flooded}};
  const std::string heading = reply.value("ended");
  const auto words = split_blanks(heading);
  const auto code = words.size() == 2 && endings.contains(words[0]) ? parse_count(words[1]) : std::nullopt;
  if (!code) {
    throw DeviceError(
        fmt::format("the device did not say how the run ended{}; run again", as_aside(reply.text)));
  }
  Output output{.ending = endings.at(words[0]), .code = static_cast<int>(*code)};
  for (const auto text : {reply.body("out"), reply.body("err")}) {
    output.tail += text.substr(text.size() - std::min(text.size(), device_tail_bytes));
  }
  return output;
}

void write_logs(const Launch& launch, const Reply& reply) {
  if (!launch.log.empty()) {
    write_atomically(launch.log, reply.body("out"));
  }
  if (!launch.error_log.empty()) {
    write_atomically(launch.error_log, reply.body("err"));
  }
}

}  // namespace

RemoteExecutor::RemoteExecutor(const Job& job)
    : url_(parse_device_url(job.device)),
      purpose_(job.policy.shard.count > 1
                   ? fmt::format("{}:{}/{}", job.name, job.policy.shard.index, job.policy.shard.count)
                   : job.name),
      compiler_(job.device_compiler) {}

RemoteExecutor::~RemoteExecutor() {
  try {
    if (connected() && !to_remove_.empty()) {
      inspect("true", "remove files");
    }
  } catch (const std::exception&) {
    return;  // the results are in, and a leftover file harms none of them
  }
}

void RemoteExecutor::connect() {
  std::unique_ptr<DeviceSession> fresh;
  for (int attempt = 1; !fresh; ++attempt) {
    try {
      fresh = std::make_unique<DeviceSession>(url_, purpose_, scratch_name_);
    } catch (const ConnectionError& error) {
      if (!error.transient || attempt == most_connection_attempts) {
        throw ConnectionError(error.what(), false);
      }
      sleep_for(Seconds(attempt));
    }
  }
  if (session_ && (fresh->node != session_->node || fresh->scratch != session_->scratch)) {
    throw ConnectionError(fmt::format("{} now leads to {} instead of {}; name one machine", url_.text,
                                      fresh->node, session_->node),
                          false);
  }
  auto starter = make_helper_starter(*fresh, compiler_);
  starter = starter ? std::move(starter) : make_shell_starter(*fresh);
  for (const auto& staging : staged_) {
    deliver(staging, *fresh);
  }
  lost_files_ = has_run_;
  starter_ = std::move(starter);
  session_ = std::move(fresh);
}

template <class Work>
auto RemoteExecutor::with_retries(const Work& work) {
  for (std::string loss; final_fault_.empty();) {
    try {
      check_interrupt();
      if (!connected() && session_ && url_.scheme == DeviceUrl::Scheme::slurm) {
        throw connection_lost(url_, "");
      }
      if (!connected()) {
        connect();
      }
      return work();
    } catch (const ConnectionError& error) {
      if (!error.transient) {
        final_fault_ = loss.empty() ? error.what() : fmt::format("{}. Then: {}", loss, error.what());
      } else if (++losses_ > most_losses) {
        final_fault_ = fmt::format("{} (it happened {} times)", error.what(), losses_);
      }
      loss = error.what();
    }
  }
  throw DeviceError(final_fault_);
}

Side RemoteExecutor::stage(const Side& side, std::span<const fs::path> data) {
  return with_retries([&] {
    Staging staging = plan_staging(side, data, *session_);
    deliver(staging, *session_);
    return staged_.emplace_back(std::move(staging)).side;
  });
}

fs::path RemoteExecutor::scratch() {
  return session_ ? session_->scratch : with_retries([&] { return session_->scratch; });
}

Output RemoteExecutor::run(const Launch& launch) {
  RunRequest request{launch, {to_remove_.begin(), to_remove_.end()}};
  for (const auto& file : to_remove_) {
    if (ever_fetched_.contains(file) && request.send_after.size() < most_files_with_a_run) {
      request.send_after.push_back(file);
    }
  }
  known_files_.clear();
  const Reply reply = with_retries([&] {
    has_run_ = true;
    Reply answer = session_->watch(starter_->script(request));
    // Slurm signals a job's processes one by one, so the shell may live to tell that its child was killed.
    if (url_.scheme == DeviceUrl::Scheme::slurm && answer.status != 0 && trimmed(answer.text).empty()) {
      throw connection_lost(url_, "");
    }
    return answer;
  });
  to_remove_.clear();
  if (reply.status != 0) {
    throw_device_fault(url_, "run the benchmark", reply.text);
  }
  Output output = read_ending(reply);
  output.judge_by(launch);
  output.usage = starter_->usage(reply);
  blame_device(launch, output, reply);
  write_logs(launch, reply);
  keep_files(reply, request.send_after);
  if (const auto core = reply.count("free_core")) {
    free_core_ = static_cast<int>(*core);
  }
  return output;
}

/// Throws if the run says more about the device than about the benchmark.
void RemoteExecutor::blame_device(const Launch& launch, const Output& output, const Reply& reply) const {
  // Even a run that succeeded may have written only part of its results.
  if (reply.find("full") != nullptr || (!output.succeeded() && mentions_full_disk(output.tail))) {
    throw_device_fault(url_, "run the benchmark", "No space left on device");
  }
  if (output.succeeded()) {
    const auto tick = starter_->coarse_tick();
    if (launch.is_sample && tick && output.usage.wall < *tick * least_ticks) {
      throw DeviceError(
          fmt::format("the clock of {} steps by {:g} s, too coarse for so short a run; set "
                      "TANDEM_DEVICE_CC to a C compiler for the device, or make the run longer",
                      url_.text, tick->count()));
    }
    return;
  }
  // A misfit is only held against a run that fails: a launcher or the kernel may emulate the program.
  const auto& words = launch.command.argv;
  for (const auto& staging : staged_) {
    const auto& artifacts = staging.side.artifacts;
    if (!staging.misfit.empty() &&
        std::ranges::find(words, artifacts.front().generic_string()) != words.end()) {
      throw DeviceError(staging.misfit);
    }
  }
}

void RemoteExecutor::keep_files(const Reply& reply, const std::vector<fs::path>& files) {
  if (reply.find("unreadable") != nullptr) {
    throw DeviceError(
        fmt::format("cannot read what the benchmark wrote on {}; check its permissions", url_.text));
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    auto& copy = known_files_[files[index]];
    for (const auto& section : reply.sections) {
      if (section.name == "file" && section.value == std::to_string(index)) {
        copy = copies_.path() / content_name(files[index].generic_string()) / files[index].filename();
        write_atomically(*copy, section.body);
      }
    }
  }
}

Reply RemoteExecutor::inspect(const std::string& script, std::string_view action) {
  if (!has_run_) {
    with_retries([] {});
  } else if (!connected()) {
    throw DeviceError(final_fault_.empty() ? connection_lost(url_, "").what() : final_fault_);
  }
  std::string removals;
  for (const auto& file : std::exchange(to_remove_, {})) {
    removals += fmt::format("rm -f -- {} && ", quote_word(file.generic_string()));
  }
  return session_->require(removals + script, action);
}

std::optional<fs::path> RemoteExecutor::fetch(const fs::path& file) {
  ever_fetched_.insert(file);
  if (!known_files_.contains(file)) {
    keep_files(inspect("send_file 0 " + quote_word(file.generic_string()), "read " + file.generic_string()),
               {file});
  }
  return known_files_.at(file);
}

std::optional<std::uintmax_t> RemoteExecutor::file_size(const fs::path& file) {
  const std::string script = fmt::format(R"sh(if [ -f {0} ]; then section size "$(wc -c <{0})"; fi)sh",
                                         quote_word(file.generic_string()));
  return inspect(script, "read the size of " + file.generic_string()).count("size");
}

void RemoteExecutor::remove(const fs::path& file) {
  to_remove_.insert(file);
  known_files_[file] = std::nullopt;
}

void RemoteExecutor::fetch_folder(const fs::path& folder, const fs::path& destination) {
  if (lost_files_) {
    throw DeviceError(
        fmt::format("lost the connection to {}, and with it what earlier runs had written; check the "
                    "network and the device, then run again",
                    url_.text));
  }
  const Reply reply =
      inspect("send_folder " + quote_word(folder.generic_string()), "pack " + folder.generic_string());
  if (reply.find("archive") != nullptr) {
    extract_archive(reply.body("archive"), destination);
  } else {
    fs::create_directories(destination);
  }
}

void RemoteExecutor::remove_folder(const fs::path& folder) {
  known_files_.clear();
  // The scratch folder goes with its connection.
  if (session_ && !connected() && folder.generic_string().starts_with(session_->scratch.generic_string())) {
    return;
  }
  with_retries([&] {
    session_->require("remove_folder " + quote_word((fs::path(".") / folder).generic_string()),
                      "remove " + folder.generic_string());
  });
}

std::vector<std::string> RemoteExecutor::notes() const {
  if (!session_) {
    return {};
  }
  std::vector<std::string> notes = starter_->notes();
  const std::string job = session_->slurm_job.empty() ? "" : ", as Slurm job " + session_->slurm_job;
  notes.insert(notes.begin(), fmt::format("measured on {} ({}){}", session_->node, session_->machine, job));
  if (losses_ > 0 && final_fault_.empty()) {
    notes.push_back(
        fmt::format("the connection to {} was lost {} and made again; no run that it cut off was counted",
                    url_.text, losses_ == 1 ? "once" : "twice"));
  }
  return notes;
}

}  // namespace tandem
