// Speaks as Swift's benchmark driver does, for one case of STEPS steps with costly start-up.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile unsigned sink;

static void spin(long count) {
  for (long i = 0; i < count; ++i) {
    sink = sink * 31 + 7;
  }
}

int main(int argc, char** argv) {
  const char* steps = getenv("STEPS");
  const char flag[] = "--num-iters=";
  long iterations = 1;
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], "--list") == 0) {
      return puts("#,Test,[Tags]\n1,Spin,[cpu]") < 0;
    }
    if (strncmp(argv[i], flag, strlen(flag)) == 0) {
      iterations = atol(argv[i] + strlen(flag));
    }
  }
  spin(300000 + iterations * (steps != NULL ? atol(steps) : 0));
  return puts(
             "#,TEST,SAMPLES,MIN(us),MAX(us),MEAN(us),SD(us),MEDIAN(us)\n1,Spin,1,20,20,20,0,20\n\n"
             "Total performance tests executed: 1") < 0;
}
