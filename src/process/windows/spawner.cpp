// The driver starts programs itself, each in a job that the system ends if the driver is killed.
#include "process/spawner.hpp"

#include "process/windows/start.hpp"

// It needs the system's main header first.
#include <psapi.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <utility>

#include "model/error.hpp"
#include "model/host.hpp"
#include "process/signals.hpp"
#include "process/transcript.hpp"

namespace tandem {
namespace {

using Clock = std::chrono::steady_clock;

/// A pipe cannot be waited for together with a process, so it is looked at this often.
constexpr DWORD milliseconds_between_looks = 10;

/// Exit codes from here up are those of exceptions, but for the small negative numbers that programs return.
constexpr DWORD first_exception = 0xC0000000;
constexpr DWORD end_of_exceptions = 0xF0000000;

SECURITY_ATTRIBUTES inheritable{.nLength = sizeof(SECURITY_ATTRIBUTES), .bInheritHandle = TRUE};

/// Collects one output stream of a child through a pipe.
class Stream {
 public:
  Stream(const fs::path& log, bool append) : transcript_(log, append) {}

  /// Returns the end that the child writes to.
  Handle open() {
    HANDLE read_end = nullptr;
    HANDLE write_end = nullptr;
    if (::CreatePipe(&read_end, &write_end, &inheritable, Transcript::pipe_bytes) == 0) {
      throw Error("cannot create a pipe: " +
                  std::system_category().message(static_cast<int>(::GetLastError())));
    }
    read_end_.reset(read_end);
    ::SetHandleInformation(read_end, HANDLE_FLAG_INHERIT, 0);
    return Handle(write_end);
  }

  /// Takes what has arrived, and returns how much that was.
  std::size_t drain(std::string& tail) {
    DWORD count = 0;
    if (::PeekNamedPipe(read_end_.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) {
      return 0;
    }
    std::string bytes(count, '\0');
    ::ReadFile(read_end_.get(), bytes.data(), count, &count, nullptr);
    transcript_.add(std::string_view(bytes).substr(0, count), tail);
    return count;
  }

  bool flooded() const { return transcript_.flooded(); }

 private:
  Transcript transcript_;
  Handle read_end_;
};

Handle make_job() {
  Handle job = own_handle(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // The second flag keeps a crash from opening a dialogue.
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  return job;
}

JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account_of(const Handle& job) {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account{};
  ::QueryInformationJobObject(job.get(), JobObjectBasicAccountingInformation, &account, sizeof account,
                              nullptr);
  return account;
}

/// One launch, from its start until it and its descendants are gone.
class Child {
 public:
  Child(const Launch& launch, Purpose purpose) : launch_(launch), purpose_(purpose) {
    streams_.emplace_back(launch.log, purpose == Purpose::tool);
    if (!launch.error_log.empty()) {
      streams_.emplace_back(launch.error_log, purpose == Purpose::tool);
    }
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    // A build tool that is killed outright leaves half-written objects that look up to date.
    if (process_ && purpose_ == Purpose::tool &&
        ::GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, ::GetProcessId(process_.get())) != 0) {
      ::WaitForSingleObject(process_.get(), 1000);
    }
    end_job();
  }

  void start() {
    const fs::path source = launch_.input.empty() ? fs::path(conventions().null_device) : launch_.input;
    const Handle input =
        own_handle(::CreateFileW(source.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE,
                                 &inheritable, OPEN_EXISTING, 0, nullptr));
    if (!input) {
      output_ = {.ending = Ending::not_started, .code = errno_for(::GetLastError())};
      return;
    }
    const Handle out = streams_.front().open();
    const Handle err = streams_.size() > 1 ? streams_.back().open() : nullptr;
    Started started = start_suspended(launch_.command, {input.get(), out.get(), (err ? err : out).get()});
    if (started.error == 0 &&
        (::AssignProcessToJobObject(job_.get(), started.process.get()) == 0 ||
         (launch_.core &&
          ::SetProcessAffinityMask(started.process.get(), DWORD_PTR{1} << *launch_.core) == 0))) {
      started.error = errno_for(::GetLastError());
      ::TerminateProcess(started.process.get(), 1);
    }
    if (started.error != 0) {
      output_ = {.ending = Ending::not_started, .code = started.error};
      return;
    }
    process_ = std::move(started.process);
    started_ = heard_ = Clock::now();
    ::ResumeThread(started.thread.get());
  }

  /// Null once it has finished.
  HANDLE process() const { return process_.get(); }
  const Output& output() const { return output_; }

  /// Its job, if a tool has left a server running there.
  Handle take_servers() { return account_of(job_).ActiveProcesses > 0 ? std::move(job_) : nullptr; }

  /// Returns whether it prints so much that its pipes should be looked at again at once.
  bool attend(Clock::time_point now) {
    if (!process_) {
      return false;
    }
    if (::WaitForSingleObject(process_.get(), 0) == WAIT_OBJECT_0) {
      finish(now, std::nullopt);
      return false;
    }
    const std::size_t count = drain();
    heard_ = count > 0 ? now : heard_;
    if (launch_.timeout && now - started_ >= *launch_.timeout) {
      finish(now, Ending::timed_out);
    } else if (std::ranges::any_of(streams_, &Stream::flooded)) {
      finish(now, Ending::flooded);
    } else if (launch_.longest_silence && now - heard_ >= *launch_.longest_silence) {
      finish(now, Ending::silent);
    }
    return count >= Transcript::pipe_bytes / 16;
  }

 private:
  std::size_t drain() {
    std::size_t count = 0;
    for (Stream& stream : streams_) {
      count += stream.drain(output_.tail);
    }
    return count;
  }

  /// Ending is not immediate, and until then the programs keep their files open.
  void end_job() const {
    if (!job_) {  // a null handle would mean the job that the driver itself is in
      return;
    }
    ::TerminateJobObject(job_.get(), 1);
    for (int waits = 0; waits < 1000 && account_of(job_).ActiveProcesses > 0; ++waits) {
      ::Sleep(1);
    }
  }

  void read_usage() {
    constexpr Seconds tick{1e-7};
    if (abilities().cpu_time) {
      const auto account = account_of(job_);
      output_.usage.cpu = tick * (account.TotalUserTime.QuadPart + account.TotalKernelTime.QuadPart);
      output_.usage.page_faults = account.TotalPageFaultCount;
    }
    if (PROCESS_MEMORY_COUNTERS memory{};
        abilities().peak_memory && ::K32GetProcessMemoryInfo(process_.get(), &memory, sizeof memory) != 0) {
      output_.usage.max_rss_bytes = memory.PeakWorkingSetSize;
    }
  }

  void finish(Clock::time_point now, std::optional<Ending> forced) {
    output_.usage.wall = now - started_;
    if (forced || purpose_ == Purpose::benchmark) {
      end_job();
    }
    read_usage();
    DWORD code = 0;
    ::GetExitCodeProcess(process_.get(), &code);
    output_.ending = forced.value_or(code >= first_exception && code < end_of_exceptions ? Ending::signalled
                                                                                         : Ending::exited);
    output_.code = static_cast<int>(code);
    output_.judge_by(launch_);
    process_.reset();
    drain();
  }

  const Launch& launch_;
  Purpose purpose_;
  std::vector<Stream> streams_;
  Handle job_ = make_job();
  Handle process_;
  Clock::time_point started_;
  Clock::time_point heard_;
  Output output_;
};

/// Throws Interrupted.
void supervise(std::deque<Child>& children) {
  std::ranges::for_each(children, &Child::start);
  for (bool is_busy = false; std::ranges::any_of(children, &Child::process);) {
    std::vector<HANDLE> awaited{interrupt_event()};
    std::ranges::transform(children, std::back_inserter(awaited), &Child::process);
    std::erase(awaited, nullptr);
    ::WaitForMultipleObjects(static_cast<DWORD>(awaited.size()), awaited.data(), FALSE,
                             is_busy ? 0 : milliseconds_between_looks);
    const auto now = Clock::now();
    check_interrupt();
    is_busy = std::ranges::count_if(children, [&](Child& child) { return child.attend(now); }) > 0;
  }
}

}  // namespace

struct Spawner::State {
  std::optional<SpawnerOrder> order;  ///< It starts when its answer is asked for.
  std::vector<Handle> servers;
};

Spawner::Spawner() : state_(std::make_unique<State>()) {}

Spawner::~Spawner() = default;

void Spawner::send(SpawnerOrder order) {
  check_interrupt();
  state_->order = std::move(order);
}

std::vector<Output> Spawner::receive() {
  const SpawnerOrder order = std::exchange(state_->order, std::nullopt).value_or(SpawnerOrder());
  std::deque<Child> children;
  for (const Launch& launch : order.launches) {
    children.emplace_back(launch, order.purpose);
  }
  supervise(children);
  std::vector<Output> outputs;
  for (Child& child : children) {
    outputs.push_back(child.output());
    if (Handle job = child.take_servers()) {
      state_->servers.push_back(std::move(job));
    }
  }
  return outputs;
}

std::size_t Spawner::first_to_answer(const Spawners& spawners) {
  return std::ranges::find_if(spawners,
                              [](const auto& entry) { return entry.second.state_->order.has_value(); })
      ->first;
}

}  // namespace tandem
