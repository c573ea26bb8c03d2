#include "process/unix/supervisor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <deque>
#include <functional>
#include <tuple>

#include "model/error.hpp"
#include "process/counters.hpp"
#include "process/system.hpp"
#include "process/unix/capture.hpp"
#include "process/unix/kernel.hpp"
#include "process/unix/spawn.hpp"

namespace tandem {
namespace {

using Clock = Capture::Clock;

bool has_ended(pid_t pid) {
  siginfo_t info{};
  return ::waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Seconds to_seconds(const timeval& time) {
  return Seconds(static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) * 1e-6);
}

/// One launch, from its start until it is reaped, and then its unmeasured restarts.
class Child {
 public:
  Child(const Launch& launch, Purpose purpose, int null)
      : launch_(launch), purpose_(purpose), null_(null), request_(to_spawn_request(launch.command)) {
    captures_.emplace_back(launch.log, purpose == Purpose::tool);
    if (!launch.error_log.empty()) {
      captures_.emplace_back(launch.error_log, purpose == Purpose::tool);
    }
    for (const auto& path : launch.inherited) {
      if (!inherited_.emplace_back(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666))) {
        throw Error(fmt::format("cannot open {}: {}", path.string(), std::strerror(errno)));
      }
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (running() && purpose_ == Purpose::tool) {
      ask_to_end();
    }
    reap();
  }

  void start() {
    const Descriptor out = captures_.front().take_write_end();
    const Descriptor err = captures_.back().take_write_end();
    if (!launch_.counters.empty()) {
      counters_.emplace(launch_.counters);
    }
    started_ = heard_ = Clock::now();
    pid_ = start_with(out.get(), err ? err.get() : out.get());
    if (pid_ < 0) {
      output_ = {.ending = Ending::not_started, .code = -pid_};
      mark_finished();
    }
  }

  bool finished() const { return finished_; }
  const Output& output() const { return output_; }

  /// Adds what to wait for, and brings `wake` forward to when it next needs attention.
  void watch(Clock::time_point now, std::vector<pollfd>& descriptors, Clock::time_point& wake) const {
    if (finished_) {
      return;
    }
    wake = std::min({wake, deadline(), end_of_silence()});
    for (const auto& capture : captures_) {
      descriptors.push_back({capture.poll_descriptor(now), POLLIN, 0});
      wake = capture.rest_until() > now ? std::min(wake, capture.rest_until()) : wake;
    }
  }

  void attend(Clock::time_point now, bool readable) {
    if (finished_) {
      return;
    }
    if (has_ended(pid_)) {
      finish(now, std::nullopt);
    } else if (now >= deadline()) {
      finish(now, Ending::timed_out);
    } else if (readable && !drain()) {
      finish(now, Ending::flooded);
    } else if (readable) {
      heard_ = now;
    } else if (now >= end_of_silence()) {
      finish(now, Ending::silent);
    }
  }

  /// Keeps the core as contended for the slower side as it was at the start.
  void fill() {
    if (finished_ && launch_.filler && output_.succeeded() && (!running() || has_ended(pid_))) {
      reap();
      pid_ = start_with(null_, null_);
    }
  }

 private:
  bool running() const { return pid_ > 0; }

  static Clock::time_point after(Clock::time_point start, std::optional<Seconds> limit) {
    return limit ? start + std::chrono::duration_cast<Clock::duration>(*limit) : Clock::time_point::max();
  }

  Clock::time_point deadline() const { return after(started_, launch_.timeout); }
  Clock::time_point end_of_silence() const { return after(heard_, launch_.longest_silence); }

  void mark_finished() {
    finished_ = true;
    if (!inherited_.empty()) {
      std::ignore = ::pwrite(inherited_.front().get(), "\1", 1, 0);
    }
  }

  pid_t start_with(int out, int err) {
    if (!request_) {
      return -ENOENT;
    }
    const Descriptor input(launch_.input.empty() ? -1 : ::open(launch_.input.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input && !launch_.input.empty()) {
      return -errno;
    }
    request_->input = input ? input.get() : null_;
    request_->output = out;
    request_->error = err;
    request_->inherited.clear();
    for (const auto& file : inherited_) {
      request_->inherited.push_back(file.get());
    }
    request_->core = launch_.core;
    request_->guarded = launch_.guarded;
    request_->allows_threads = launch_.allows_threads;
    request_->use_fork = launch_.exact_memory;
    return spawn(*request_);
  }

  /// Returns false if the program has printed too much.
  bool drain() {
    for (auto& capture : captures_) {
      capture.drain(output_.tail);
    }
    return std::ranges::none_of(captures_, &Capture::flooded);
  }

  /// A build tool that is killed outright leaves half-written objects that look up to date.
  void ask_to_end() const {
    ::kill(-pid_, SIGTERM);
    for (int waits = 0; waits < 100 && !has_ended(pid_); ++waits) {
      ::usleep(10000);
    }
  }

  std::pair<int, rusage> reap() {
    std::pair<int, rusage> ended{};
    if (running()) {
      if (purpose_ == Purpose::benchmark || !has_ended(pid_)) {
        kernel::kill_family(pid_);
      }
      ::wait4(pid_, &ended.first, 0, &ended.second);
      pid_ = 0;
    }
    return ended;
  }

  void finish(Clock::time_point now, std::optional<Ending> forced) {
    Usage& usage = output_.usage;
    usage.wall = now - started_;
    kernel::read_before_reaping(pid_, usage);
    const auto [status, used] = reap();
    usage.cpu = to_seconds(used.ru_utime) + to_seconds(used.ru_stime);
    usage.max_rss_bytes = used.ru_maxrss * kernel::traits().rss_unit;
    usage.page_faults = used.ru_minflt + used.ru_majflt;
    usage.voluntary_switches = used.ru_nvcsw;
    usage.involuntary_switches = used.ru_nivcsw;
    if (counters_) {
      usage.counters = counters_->read();
      counters_.reset();
    }
    const bool guard_tripped = launch_.guarded && WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
    const Ending natural = WIFEXITED(status) ? Ending::exited : Ending::signalled;
    output_.ending = forced.value_or(guard_tripped ? Ending::guard : natural);
    output_.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    output_.judge_by(launch_);
    mark_finished();
    drain();
  }

  const Launch& launch_;
  Purpose purpose_;
  int null_;
  std::optional<SpawnRequest> request_;
  std::vector<Capture> captures_;
  std::vector<Descriptor> inherited_;
  std::optional<CounterSet> counters_;
  pid_t pid_ = 0;
  bool finished_ = false;
  Clock::time_point started_;
  Clock::time_point heard_;
  Output output_;
};

/// Waits for the next event and deals with it. Returns false if the run was cancelled.
bool step(std::deque<Child>& children, int control, int child_signals) {
  std::vector<pollfd> descriptors{{control, POLLIN, 0}, {child_signals, POLLIN, 0}};
  const auto before = Clock::now();
  auto wake = before + std::chrono::hours(1);
  for (auto& child : children) {
    child.fill();
    child.watch(before, descriptors, wake);
  }
  kernel::wait_for_any(descriptors, std::max(wake - before, Clock::duration()));
  const auto now = Clock::now();
  std::array<char, 256> unused;
  std::ignore = ::read(child_signals, unused.data(), unused.size());
  const bool readable =
      std::any_of(descriptors.begin() + 2, descriptors.end(), [](const pollfd& d) { return d.revents != 0; });
  for (auto& child : children) {
    child.attend(now, readable);
  }
  return descriptors[0].revents == 0;
}

std::vector<Output> supervise(std::deque<Child> children, int control, int child_signals) {
  for (auto& child : children) {
    child.start();
  }
  const auto tripped = [](const Child& child) { return child.output().ending == Ending::guard; };
  while (!std::all_of(children.begin(), children.end(), std::mem_fn(&Child::finished))) {
    if (!step(children, control, child_signals)) {
      return {};
    }
    if (std::any_of(children.begin(), children.end(), tripped)) {
      return std::vector<Output>(children.size(), Output{.ending = Ending::guard});
    }
  }
  std::vector<Output> outputs;
  outputs.reserve(children.size());
  for (const auto& child : children) {
    outputs.push_back(child.output());
  }
  return outputs;
}

}  // namespace

Supervisor::Supervisor(int control)
    : control_(control), null_(::open("/dev/null", O_RDWR | O_CLOEXEC)), all_cores_(allowed_cores()) {
  std::signal(SIGCHLD, SIG_DFL);
  // The driver decides what a signal means; this process must outlive it to clean up.
  sigset_t signals;
  sigfillset(&signals);
  ::sigprocmask(SIG_SETMASK, &signals, nullptr);
  child_signals_ = kernel::become_supervisor();
}

Supervisor::~Supervisor() { kernel::kill_strays(); }

/// Moving between cores costs a tenth of a very short run, so the supervisor stays on the core of those.
/// Beside a longer run it keeps out of the way.
void Supervisor::choose_own_core(std::span<const Launch> launches) {
  constexpr Seconds very_short{0.003};
  const auto wanted = launches.size() == 1 && last_wall_ < very_short ? launches[0].core : std::nullopt;
  if (wanted != own_core_ && kernel::run_only_on(wanted ? std::vector{*wanted} : all_cores_)) {
    own_core_ = wanted;
  }
}

std::vector<Output> Supervisor::run(std::span<const Launch> launches, Purpose purpose) {
  choose_own_core(launches);
  std::deque<Child> children;
  for (const auto& launch : launches) {
    children.emplace_back(launch, purpose, null_.get());
  }
  auto outputs = supervise(std::move(children), control_, child_signals_.get());
  last_wall_ = outputs.empty() ? last_wall_ : outputs[0].usage.wall;
  if (purpose == Purpose::tool && !outputs.empty() && outputs[0].ending == Ending::exited) {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    servers_ = kernel::child_processes();
  } else {
    kernel::kill_strays(servers_);
  }
  return outputs;
}

}  // namespace tandem
