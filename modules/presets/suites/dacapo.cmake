# DaCapo 9.12. An iteration count includes the timed iteration, and zero turns the benchmark off.
tandem_suite_preset(
  DaCapo
  KIT_VARIABLE DACAPO_CP
  KIT_FILE dacapo*.jar
  HARNESS dacapo
  LEVELS fast gate normal extensive benchmark
  RUN_TIME "30 + 15 * <ITERATIONS>"
  LAUNCHER java
  VM_OPTIONS -Xms2g -XX:+UseSerialGC -XX:-UseCompressedOops -Djava.net.preferIPv4Stack=true
  ARGS -jar <KIT> <NAME> -n <ITERATIONS>)

tandem_suite_member(avrora      ITERATIONS  0  0  3  6 13)
tandem_suite_member(batik       ITERATIONS  0  0  5  5 20)
tandem_suite_member(eclipse     ITERATIONS  0  0  0  0  0)
tandem_suite_member(fop         ITERATIONS  4  8 10 20 30)
tandem_suite_member(h2          ITERATIONS  0  0  5  5  8)
tandem_suite_member(jython      ITERATIONS  0  0  5 10 13)
tandem_suite_member(luindex     ITERATIONS  0  0  5 10 10)
tandem_suite_member(lusearch    ITERATIONS  0  4  5  5  8)
tandem_suite_member(pmd         ITERATIONS  0  0  5 10 13)
tandem_suite_member(sunflow     ITERATIONS  0  2  5 10 15)
tandem_suite_member(tomcat      ITERATIONS  0  0  5 10 15)
tandem_suite_member(tradebeans  ITERATIONS  0  0  5 10 13)
tandem_suite_member(tradesoap   ITERATIONS  0  0  5 10 15)
tandem_suite_member(xalan       ITERATIONS  0  0  5 10 18)
