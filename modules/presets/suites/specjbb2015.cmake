# SPECjbb2015 in one VM. A run takes hours, so it is opt-in. It gives the scores "max" and "critical".
tandem_suite_preset(
  SPECjbb2015
  KIT_VARIABLE SPECJBB2015
  KIT_FILE specjbb2015.jar
  HARNESS specjbb
  KEY_BY_CASE
  OPT_IN
  RUN_TIME 9000
  BUDGET_ROUNDS 6
  WORKING_DIRECTORY <KIT_DIR>
  LAUNCHER java
  VM_OPTIONS -Xmx6g -Xms6g -Xmn3g -XX:+UseParallelGC -XX:-UseAdaptiveSizePolicy -XX:-UseCompressedOops
  ARGS -jar <KIT> -m composite)

tandem_suite_member(composite)
