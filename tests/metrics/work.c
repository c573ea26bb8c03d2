// Does exactly the work that its arguments name: work [hash|branch|pages|sleep|fork N]...
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned sink;

#ifdef TABLE
const char table[TABLE] = {1};
#endif

__attribute__((noinline)) static void hash(long count) {
  for (long i = 0; i < count; ++i) {
    sink = sink * 31 + 7;
  }
}

__attribute__((noinline)) static void branch(long count) {
  unsigned state = 1;
  for (long i = 0; i < count; ++i) {
    state = state * 1664525 + 1013904223;
    if (state >> 31 != 0) {
      ++sink;
    }
  }
}

static void touch_pages(long count) {
  const size_t page = (size_t)getpagesize();
  char* memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, count * page, MADV_NOHUGEPAGE);
  for (long i = 0; i < count; ++i) {
    memory[i * page] = 1;
  }
}

static void hash_in_child(long count) {
  if (fork() == 0) {
    hash(count);
    _exit(0);
  }
  wait(NULL);
}

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    const long count = atol(argv[i + 1]);
    if (strcmp(argv[i], "hash") == 0) {
      hash(count);
    } else if (strcmp(argv[i], "branch") == 0) {
      branch(count);
    } else if (strcmp(argv[i], "pages") == 0) {
      touch_pages(count);
    } else if (strcmp(argv[i], "fork") == 0) {
      hash_in_child(count);
    } else {
      for (long left = count; left > 0; --left) {
        usleep(1000);
      }
    }
  }
  return 0;
}
