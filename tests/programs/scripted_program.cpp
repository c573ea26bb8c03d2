// A whole program whose arguments are its steps: ACTION VALUE, repeated.
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <thread>
#include <vector>

#include "script.hpp"

namespace {

using Text = const std::string&;

void work(Text millions) { spin(std::stoll(millions) * 1'000'000); }

void nap(Text milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(std::stoi(milliseconds)));
}

void nap_in_threads(Text milliseconds) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back(nap, milliseconds);
  }
}

void work_in_child(Text millions) {
  if (::fork() == 0) {
    work(millions);
    ::_exit(0);
  }
  ::wait(nullptr);
}

/// Leaves a grandchild in a session of its own, and writes its process id to the file.
void leave_daemon(Text file) {
  if (::fork() == 0) {
    ::setsid();
    if (const pid_t daemon = ::fork(); daemon != 0) {
      std::ofstream(file, std::ios::app) << daemon << '\n';
      ::_exit(0);
    }
    ::sleep(600);
    ::_exit(0);
  }
  ::wait(nullptr);
}

/// Fails if another copy holds the file.
void hold(Text file) {
  if (::flock(::open(file.c_str(), O_RDWR | O_CREAT, 0600), LOCK_EX | LOCK_NB) != 0) {
    std::exit(9);
  }
}

void print(Text mebibytes) {
  const std::string line = std::string(1023, 'x') + '\n';
  for (int i = 0; i < std::stoi(mebibytes) * 1024; ++i) {
    std::fputs(line.c_str(), stdout);
  }
}

void log_cores(Text file) {
  cpu_set_t cores;
  ::sched_getaffinity(0, sizeof cores, &cores);
  std::ofstream(file, std::ios::app) << CPU_COUNT(&cores) << ' ' << ::sched_getcpu() << '\n';
}

const std::map<std::string, void (*)(Text)> actions{
    {"work", work},
    {"nap", nap},
    {"threads", nap_in_threads},
    {"child", work_in_child},
    {"daemon", leave_daemon},
    {"hold", hold},
    {"socket", [](Text) { ::socket(AF_UNIX, SOCK_STREAM, 0); }},
    {"print", print},
    {"cores", log_cores},
    {"say", [](Text text) { std::puts(text.c_str()); }},
    {"exit", [](Text status) { std::exit(std::stoi(status)); }},
    {"crash-fourth", [](Text file) { count_in(file) == 4 ? std::abort() : void(); }},
    {"hang-fourth", [](Text file) { nap(count_in(file) == 4 ? "600000" : "0"); }},
};

}  // namespace

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    actions.at(argv[i])(argv[i + 1]);
  }
}
