package spec.jbb;

/** The class that SPECjbb2005 is started by. */
public final class JBBmain {
  private JBBmain() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    // A class in a package cannot import one that is in none.
    Class.forName("Kit").getMethod("main", String[].class).invoke(null, (Object) args);
  }
}
