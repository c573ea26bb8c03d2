// Preloaded into the driver, it stands in for a processor's counters. FAKE_COUNTERS chooses which:
//   none     every hardware event is missing, as in most virtual machines
//   faults   each one counts page faults instead, through the real system call
//   one      as faults, but an event opened beside another gives a recorded, scaled reading
//   scaled   each one gives that reading
//   refused  the kernel refuses every event, as it does to a user without privilege
// Each hardware event that is opened adds the number now open to the file that FAKE_COUNTERS_LOG names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { most_descriptors = 1024 };
static char is_event[most_descriptors];
static int open_events;

int close(int fd) {
  int (*real)(int) = (int (*)(int))dlsym(RTLD_NEXT, "close");
  if (fd >= 0 && fd < most_descriptors && is_event[fd]) {
    is_event[fd] = 0;
    --open_events;
  }
  return real(fd);
}

static long recorded_reading(void) {
  const uint64_t value_enabled_running[] = {1000, 100, 50};
  const int file = memfd_create("reading", MFD_CLOEXEC);
  return pwrite(file, value_enabled_running, sizeof value_enabled_running, 0) < 0 ? -1 : file;
}

static long track(long fd) {
  const char* log = getenv("FAKE_COUNTERS_LOG");
  if (fd >= 0 && fd < most_descriptors) {
    is_event[fd] = 1;
    ++open_events;
  }
  if (log != NULL) {
    const int file = open(log, O_WRONLY | O_APPEND | O_CREAT, 0600);
    dprintf(file, "%d\n", open_events);
    close(file);
  }
  return fd;
}

long syscall(long sysno, ...) {
  long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
  va_list list;
  va_start(list, sysno);
  void* first = va_arg(list, void*);
  long rest[5];
  for (int i = 0; i < 5; ++i) {
    rest[i] = va_arg(list, long);
  }
  va_end(list);
  const char* mode = getenv("FAKE_COUNTERS");
  if (sysno != SYS_perf_event_open || mode == NULL) {
    return real(sysno, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
  }
  struct perf_event_attr event = *(struct perf_event_attr*)first;
  if (strcmp(mode, "refused") == 0) {
    errno = EACCES;
    return -1;
  }
  if (event.type == PERF_TYPE_SOFTWARE) {
    return real(sysno, first, rest[0], rest[1], rest[2], rest[3]);
  }
  // Events for one kind of core are missing too, so that a hybrid host behaves like any other.
  if (strcmp(mode, "none") == 0 || event.config >> 32 != 0) {
    errno = ENOENT;
    return -1;
  }
  if (strcmp(mode, "scaled") == 0 || (strcmp(mode, "one") == 0 && open_events > 0)) {
    return track(recorded_reading());
  }
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_PAGE_FAULTS;
  return track(real(sysno, &event, rest[0], rest[1], rest[2], rest[3]));
}
