# Scala DaCapo. An iteration count includes the timed iteration, and zero turns the benchmark off.
tandem_suite_preset(
  "Scala DaCapo"
  KIT_VARIABLE DACAPO_SCALA_CP
  KIT_FILE scala*.jar
  HARNESS dacapo
  LEVELS fast gate normal extensive benchmark
  RUN_TIME "30 + 20 * <ITERATIONS>"
  LAUNCHER java
  VM_OPTIONS -Xms2g -XX:+UseSerialGC -XX:-UseCompressedOops
  ARGS -jar <KIT> <NAME> -n <ITERATIONS>)

tandem_suite_member(actors      ITERATIONS  0  0  2  5  5)
tandem_suite_member(apparat     ITERATIONS  0  0  2  5  5)
tandem_suite_member(factorie    ITERATIONS  0  0  2  5  5)
tandem_suite_member(kiama       ITERATIONS  0  4  3 13 15)
tandem_suite_member(scalac      ITERATIONS  0  0  5 15 20)
tandem_suite_member(scaladoc    ITERATIONS  0  0  5 15 15)
tandem_suite_member(scalap      ITERATIONS  0  0  5 15 20)
tandem_suite_member(scalariform ITERATIONS  0  0  6 15 20)
tandem_suite_member(scalatest   ITERATIONS  0  0  2 10 12)
tandem_suite_member(scalaxb     ITERATIONS  0  0  5 15 25)
tandem_suite_member(specs       ITERATIONS  0  0  0  0  0)
tandem_suite_member(tmt         ITERATIONS  0  0  3 10 12)
