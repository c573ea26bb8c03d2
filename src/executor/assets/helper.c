// Runs one program on a Linux or Android device and reports what it cost, in the format of session.sh.
// The driver compiles it for the device, so it is plain C and needs nothing but the C library.
//
//   helper TOKEN SCRATCH [OPTION VALUE]... -- PROGRAM [ARGUMENT]...
//
//   -d DIRECTORY   -e NAME=VALUE   -u NAME   -c CORE   -t time-out in ms   -b most bytes of output
//   -k bytes of output to send, or 0 for all   -s 1 to keep stderr apart
//   -r FILE to remove first   -f FILE to send afterwards   -p METRIC to count
//
// Without arguments it does nothing, which shows that it can run here.

#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { most_items = 32, path_bytes = 4096, flooded_tail = 4096 };
static const long long tick_ns = 500000000;
static const int ticks_per_sign_of_life = 4;

static const char* token;
static int scratch;
static long long timeout_ns, most_bytes, tail_bytes;
static int split, logs[2];
static const char* input_file = "/dev/null";
static const char* wanted[most_items];
static const char* counted[most_items];
static int wanted_count, counters[most_items], counter_count;
static volatile sig_atomic_t told_to_stop;
static volatile int start_error;

static void section(const char* name) { printf("\n%s %s", token, name); }

static void figure(const char* name, long long value) {
  section(name);
  printf(" %lld\n", value);
}

static void fail(const char* action) {
  printf("%s: %s\n", action, strerror(errno));
  exit(1);
}

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// An unreadable file gives an empty text.
static void read_text(int folder, const char* path, char* text, size_t size) {
  const int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
  const ssize_t count = read(file, text, size - 1);
  text[count > 0 ? count : 0] = '\0';
  close(file);
}

static long long size_of(int file) {
  struct stat status;
  return fstat(file, &status) == 0 ? status.st_size : 0;
}

static int send_from(int file, long long offset) {
  static char buffer[65536];
  ssize_t count = 0;
  while ((count = pread(file, buffer, sizeof buffer, offset)) > 0) {
    fwrite(buffer, 1, count, stdout);
    offset += count;
  }
  return count == 0;
}

// `event` is "METRIC TYPE CONFIG EXCLUDE_KERNEL". What this device cannot count is left out.
static void open_counter(char* event) {
  struct perf_event_attr attributes = {.size = sizeof attributes, .disabled = 1, .inherit = 1};
  char* numbers = strchr(event, ' ');
  *numbers++ = '\0';
  attributes.type = strtoul(numbers, &numbers, 10);
  attributes.config = strtoull(numbers, &numbers, 10);
  attributes.exclude_kernel = strtoul(numbers, &numbers, 10);
  attributes.exclude_hv = attributes.enable_on_exec = 1;
  attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  counted[counter_count] = event;
  counters[counter_count] = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  counter_count += counters[counter_count] >= 0;
}

static void pin(int core) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    fail("it has no such core to run on");
  }
}

// The program inherits directory, environment and core from this process, so none of it is timed.
static void apply_option(char option, char* value) {
  if (option == 'd' && chdir(value) != 0) {
    start_error = errno;
  } else if (option == 'e') {
    putenv(value);
  } else if (option == 'i') {
    input_file = value;
  } else if (option == 'u') {
    unsetenv(value);
  } else if (option == 'c') {
    pin(atoi(value));
  } else if (option == 't') {
    timeout_ns = atoll(value) * 1000000;
  } else if (option == 'b') {
    most_bytes = atoll(value);
  } else if (option == 'k') {
    tail_bytes = atoll(value);
  } else if (option == 's') {
    split = atoi(value);
  } else if (option == 'r' && unlinkat(scratch, value, 0) != 0 && errno != ENOENT && errno != ENOTDIR) {
    fail(value);
  } else if (option == 'f' && wanted_count < most_items) {
    wanted[wanted_count++] = value;
  } else if (option == 'p' && counter_count < most_items) {
    open_counter(value);
  }
}

// Not execvp, which hands a program for another processor to the shell as a script.
static const char* find_program(const char* name) {
  static char path[path_bytes];
  const char* folder = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
  for (; !strchr(name, '/') && *folder; folder += *folder == ':') {
    const int length = (int)strcspn(folder, ":");
    struct stat status;
    snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "", name);
    if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
      return path;
    }
    folder += length;
  }
  return strchr(name, '/') ? name : "";
}

static void on_signal(int number) { told_to_stop |= number != SIGCHLD; }

// They stay blocked except while waiting. A handled signal is back at its default in the program.
static void catch_signals(void) {
  const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  const struct sigaction action = {.sa_handler = on_signal};
  sigset_t blocked;
  sigemptyset(&blocked);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    sigaction(numbers[i], &action, NULL);
    sigaddset(&blocked, numbers[i]);
  }
  sigprocmask(SIG_SETMASK, &blocked, NULL);
}

static pid_t start(const char* program, char** argv, int input) {
  sigset_t none;
  sigemptyset(&none);
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): the child sets itself up first
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input, 0);
    dup2(logs[0], 1);
    dup2(logs[split], 2);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execv(program, argv);
    start_error = errno;
    _exit(127);
  }
  if (child < 0) {
    fail("it cannot start a process");
  }
  return child;
}

static int is_flooded(void) { return size_of(logs[0]) + size_of(logs[1]) > most_bytes; }

// Returns null once the child has ended, and leaves it unreaped; otherwise why it must be stopped.
static const char* watch(pid_t child, long long started) {
  sigset_t none;
  sigemptyset(&none);
  for (long long ticks = 0;;) {
    siginfo_t info = {0};
    if (waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0) {
      return NULL;
    }
    const long long elapsed = now_ns() - started;
    if (timeout_ns > 0 && elapsed >= timeout_ns) {
      return "timed_out";
    }
    if (elapsed / tick_ns > ticks) {
      char owner[64];
      read_text(scratch, "owner", owner, sizeof owner);
      told_to_stop |= strncmp(owner, token, strlen(token)) != 0;
      if (is_flooded()) {
        return "flooded";
      }
      if (++ticks % ticks_per_sign_of_life == 0) {
        section("alive\n");
        fflush(stdout);
      }
    }
    const long long left = timeout_ns > 0 && timeout_ns - elapsed < tick_ns ? timeout_ns - elapsed : tick_ns;
    const struct timespec pause = {.tv_nsec = (long)left};
    // The driver sends nothing during a run, so any news on the connection is its end.
    struct pollfd connection = {.fd = 0, .events = POLLIN};
    if (told_to_stop || ppoll(&connection, 1, &pause, &none) > 0) {
      return "abandoned";
    }
  }
}

// Descendants that left the process group become children of this process as their parents die.
static void end_descendants(void) {
  for (int killed = 1; killed && waitpid(-1, NULL, WNOHANG) >= 0;) {
    DIR* processes = opendir("/proc");
    killed = 0;
    for (struct dirent* entry; processes && (entry = readdir(processes));) {
      char text[512];
      const pid_t process = atoi(entry->d_name);
      snprintf(text, sizeof text, "%d/stat", process);
      read_text(dirfd(processes), text, text, sizeof text);
      const char* after_name = strrchr(text, ')');
      if (after_name && atoi(after_name + strlen(") S")) == getpid() && kill(process, SIGKILL) == 0) {
        killed = waitpid(process, NULL, 0) > 0;
      }
    }
    if (processes) {
      closedir(processes);
    }
  }
}

static long long to_ns(struct timeval time) { return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL; }

// Reaps the child and returns its status.
static int report_usage(pid_t child) {
  char text[128];
  snprintf(text, sizeof text, "/proc/%d/schedstat", child);
  read_text(AT_FDCWD, text, text, sizeof text);
  char* rest = text;
  const long long running = strtoll(rest, &rest, 10);
  if (running > 0) {
    figure("main_thread_cpu", running);
    figure("run_queue", strtoll(rest, NULL, 10));
  }
  int status = 0;
  struct rusage usage = {0};
  wait4(child, &status, 0, &usage);
  figure("cpu", to_ns(usage.ru_utime) + to_ns(usage.ru_stime));
  figure("max_rss", usage.ru_maxrss * 1024LL);
  figure("page_faults", usage.ru_minflt + usage.ru_majflt);
  figure("voluntary_switches", usage.ru_nvcsw);
  figure("involuntary_switches", usage.ru_nivcsw);
  for (int i = 0; i < counter_count; ++i) {
    unsigned long long count[3];
    if (read(counters[i], count, sizeof count) == sizeof count) {
      section("counter");
      printf(" %s %llu %llu %llu\n", counted[i], count[0], count[1], count[2]);
    }
  }
  return status;
}

static void report_files(long long tail) {
  struct statvfs disk;
  if (fstatvfs(scratch, &disk) == 0 && disk.f_blocks > 0 && (geteuid() ? disk.f_bavail : disk.f_bfree) == 0) {
    section("full\n");
  }
  for (int i = 0; i < 2; ++i) {
    section(i == 0 ? "out\n" : "err\n");
    send_from(logs[i], tail > 0 && size_of(logs[i]) > tail ? size_of(logs[i]) - tail : 0);
  }
  for (int i = 0; i < wanted_count; ++i) {
    const int file = openat(scratch, wanted[i], O_RDONLY | O_NONBLOCK);
    if (file >= 0 || errno != ENOENT) {
      section("file");
      printf(" %d\n", i);
      if (!send_from(file, 0)) {
        section("unreadable\n");
      }
    }
  }
}

static int open_log(const char* name) {
  const int file = openat(scratch, name, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0 || unlinkat(scratch, name, 0) != 0) {
    fail("it cannot keep the program's output");
  }
  return file;
}

int main(int argc, char** argv) {
  static char reply[65536];
  if (argc < 3) {
    return 0;
  }
  setvbuf(stdout, reply, _IOFBF, sizeof reply);
  token = argv[1];
  scratch = open(argv[2], O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  logs[0] = open_log("out");
  logs[1] = open_log("err");
  const int free_core = sched_getcpu();
  for (argv += 3; strcmp(*argv, "--") != 0; argv += 2) {
    apply_option(argv[0][1], argv[1]);
  }
  const int input = open(input_file, O_RDONLY | O_CLOEXEC);
  if (input < 0) {
    start_error = errno;
  }
  const char* program = find_program(*++argv);
  catch_signals();
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const char* stopped = NULL;
  int status = 0;
  if (start_error == 0) {
    const long long started = now_ns();
    const pid_t child = start(program, argv, input);
    stopped = watch(child, started);
    figure("wall", now_ns() - started);
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    status = report_usage(child);
    end_descendants();
  }
  if (stopped && strcmp(stopped, "abandoned") == 0) {
    errno = ECANCELED;
    fail("the run was stopped from outside");
  }
  figure("free_core", free_core);
  report_files(is_flooded() ? flooded_tail : tail_bytes);
  section("ended");
  if (start_error != 0) {
    printf(" not_started %d\n", start_error);
  } else if (stopped || is_flooded()) {
    printf(" %s 0\n", stopped ? stopped : "flooded");
  } else if (WIFSIGNALED(status)) {
    printf(" signalled %d\n", WTERMSIG(status));
  } else {
    printf(" exited %d\n", WEXITSTATUS(status));
  }
  figure("status", 0);
  return 0;
}
