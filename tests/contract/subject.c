// The program that the executor contract runs. Its first argument says what to do.
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char* side_name(void);

// Leaves a process, perhaps in a session of its own, which holds a lock for as long as it lives.
static void leave_daemon(const char* lock, int escapes) {
  flock(open(lock, O_RDWR | O_CREAT, 0600), LOCK_EX);
  if (fork() == 0) {
    if (escapes) {
      setsid();
    }
    if (fork() == 0) {
      sleep(600);
    }
    _exit(0);
  }
}

static int copy(FILE* from, FILE* to) {
  for (int byte = 0; from && to && (byte = getc(from)) != EOF;) {
    putc(byte, to);
  }
  return !from || !to;
}

// Every byte value in turn.
static int write_pattern(FILE* to, int size) {
  for (int i = 0; to && i < size; ++i) {
    putc(i % 256, to);
  }
  return !to;
}

static int act(const char* action, char** words) {
  if (strcmp(action, "echo") == 0) {
    for (; *words; ++words) {
      printf("[%s]", *words);
    }
  } else if (strcmp(action, "getenv") == 0) {
    printf("%s", getenv(words[0]) ? getenv(words[0]) : "unset");
  } else if (strcmp(action, "side") == 0) {
    printf("%s", side_name());
  } else if (strcmp(action, "exit") == 0) {
    return atoi(words[0]);
  } else if (strcmp(action, "crash") == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(SIGSEGV);
  } else if (strcmp(action, "cat") == 0) {
    return copy(words[0] ? fopen(words[0], "rb") : stdin, stdout);
  } else if (strcmp(action, "print") == 0) {
    write_pattern(stdout, atoi(words[0]));
    fflush(stdout);
    fputs("complaint", stderr);
  } else if (strcmp(action, "write") == 0) {
    return write_pattern(fopen(words[0], "wb"), atoi(words[1]));
  } else if (strcmp(action, "mkdir") == 0) {
    return mkdir(words[0], 0700);
  } else if (strcmp(action, "link") == 0) {
    return symlink(words[0], words[1]);
  } else if (strcmp(action, "daemon") == 0 || strcmp(action, "orphan") == 0) {
    leave_daemon(words[0], action[0] == 'd');
    sleep(atoi(words[1]));
  } else if (strcmp(action, "lock") == 0) {
    alarm(60);
    return flock(open(words[0], O_RDWR | O_CREAT, 0600), LOCK_EX);
  } else if (strcmp(action, "work") == 0) {
    static volatile char memory[32 << 20];
    for (size_t i = 0; i < sizeof memory; i += 4096) {
      memory[i] = 1;
    }
    usleep(100000);
  } else if (strcmp(action, "cores") == 0) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    printf("%d of %d", sched_getcpu(), CPU_COUNT(&cores));
  } else {
    return 99;
  }
  return 0;
}

int main(int argc, char** argv) { return argc > 1 ? act(argv[1], argv + 2) : 99; }
