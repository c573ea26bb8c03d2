import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Takes the arguments of each Java benchmark kit and prints what that kit prints, with chosen scores.
 * The property kit.slowdown makes them worse, and kit.broken names a workload that fails.
 */
public final class Kit {
  private static final int SLOWDOWN = Integer.getInteger("kit.slowdown", 1);
  private static final String BROKEN = System.getProperty("kit.broken", "");

  private Kit() {}

  public static void main(String[] words) throws IOException {
    List<String> args = List.of(words);
    record(args);
    if (args.contains("-propfile")) {
      specjbb2005(option(args, "-propfile"));
    } else if (args.contains("-m")) {
      specjbb2015();
    } else if (args.contains("-ikv")) {
      specjvm2008(args);
    } else {
      dacapo(args.get(0), Integer.parseInt(option(args, "-n")));
    }
  }

  /** As an agent it prints what the VM itself would, under java -version. */
  public static void premain(String mode) throws IOException {
    record(List.of());
    List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
    if (mode.equals("bootstrap")) {
      int time = options.contains("-Xms2g") ? 8000 : 9000;
      System.out.println("Bootstrapping JVMCI..... in " + time * SLOWDOWN + " ms (compiled "
          + Integer.getInteger("kit.methods", 2500) + " methods)");
    } else {
      int time = options.contains("-XX:-Inline") ? 1500 : 4000;
      System.out.println("CompileTheWorld : Done (100 classes, 900 methods, " + time * SLOWDOWN + " ms)");
    }
  }

  /** Appends the VM's options and the kit's to the file that KIT_JOURNAL names. */
  private static void record(List<String> args) throws IOException {
    String journal = System.getenv("KIT_JOURNAL");
    if (journal != null) {
      List<String> words = new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
      words.add("|");
      words.addAll(args);
      Files.write(Path.of(journal), List.of(String.join(" ", words)), StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
  }

  private static String option(List<String> args, String name) {
    return args.get(args.indexOf(name) + 1);
  }

  private static void dacapo(String name, int iterations) {
    String banner = "===== DaCapo 9.12-MR1 " + name;
    for (int warmup = 1; warmup < iterations; warmup++) {
      System.err.println(banner + " starting warmup " + warmup + " =====");
      System.err.println(banner + " completed warmup " + warmup + " in " + 2100 * SLOWDOWN / warmup
          + " msec =====");
    }
    System.err.println(banner + " starting =====");
    if (name.equals(BROKEN)) {
      System.err.println(banner + " FAILED =====");
      System.err.println("Validation FAILED for " + name + " default");
      System.exit(-2);
    }
    System.err.println(banner + " PASSED in " + 100 * name.length() * SLOWDOWN + " msec =====");
  }

  private static void specjvm2008(List<String> args) {
    String last = args.get(args.size() - 1);
    for (String name : last.matches("[0-9]+") ? List.of("compress", "derby") : List.of(last)) {
      // The kit writes decimal commas in such a locale.
      String score = String.format(Locale.GERMANY, "%.2f ops/m", 310.5 / SLOWDOWN);
      System.out.println("Warmup (" + option(args, "-wt") + "s) result:   " + score);
      System.out.println("Iteration 1 (" + option(args, "-it") + "s) result: " + score);
      System.out.println("Score on " + name + ": " + (name.equals(BROKEN) ? " **NOT VALID**" : score));
    }
    System.out.println("Noncompliant composite result: 200,10 ops/m");
  }

  private static void specjbb2005(String properties) throws IOException {
    Files.readString(Path.of(properties));
    System.out.println("Valid run, Score is  " + 51000 / SLOWDOWN);
  }

  private static void specjbb2015() {
    System.out.println("RUN RESULT: hbIR (max attempted) = 900, hbIR (settled) = 850, max-jOPS = "
        + 800 / SLOWDOWN + ", critical-jOPS = " + (BROKEN.equals("critical") ? "N/A" : "300"));
    System.out.println("org.spec.jbb.controller: Run finished");
  }
}
