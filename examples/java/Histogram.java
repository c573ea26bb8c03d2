import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Counts random draws and writes the counts: Histogram OUTPUT DRAWS. */
public final class Histogram {
  private static final int BUCKETS = 1000;

  private Histogram() {}

  private static long[] countInArray(SplittableRandom random, int draws) {
    long[] counts = new long[BUCKETS];
    for (int draw = 0; draw < draws; draw++) {
      counts[random.nextInt(BUCKETS)]++;
    }
    return counts;
  }

  /** Boxes a key and a count for every draw, so it makes far more garbage. */
  private static long[] countInMap(SplittableRandom random, int draws) {
    Map<Integer, Long> boxed = new TreeMap<>();
    for (int draw = 0; draw < draws; draw++) {
      boxed.merge(random.nextInt(BUCKETS), 1L, Long::sum);
    }
    long[] counts = new long[BUCKETS];
    boxed.forEach((bucket, count) -> counts[bucket] = count);
    return counts;
  }

  /** Counts in a map when run with -Dboxed=true, and in an array otherwise. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 2) {
      System.err.println("usage: Histogram OUTPUT DRAWS");
      System.exit(2);
    }
    int draws = Integer.parseInt(arguments[1]);
    SplittableRandom random = new SplittableRandom(1);
    long[] counts =
        Boolean.getBoolean("boxed") ? countInMap(random, draws) : countInArray(random, draws);
    StringBuilder text = new StringBuilder();
    for (long count : counts) {
      text.append(count).append('\n');
    }
    Files.writeString(Path.of(arguments[0]), text);
  }
}
