# How long a VM whose compiler is written in Java takes to compile that compiler. It needs no kit.
# The number of methods has no better direction, so only the time is a gate.
tandem_suite_preset(
  Bootstrap
  HARNESS regex
  SCORES "BootstrapTime:ms=Bootstrapping [A-Za-z]+[.]+ in ([0-9]+) ms"
         "BootstrapMethods:count=Bootstrapping [A-Za-z]+[.]+ in [0-9]+ ms(?: [(]compiled ([0-9]+) methods)?"
  FAILURE_PATTERNS "Exception occurred in scope: " "hs_err_pid[0-9]+[.]log"
  METRICS time
  KEY_BY_CASE
  RUN_TIME 60
  LAUNCHER java
  ARGS -version)

tandem_suite_member(normal)
tandem_suite_member(big-heap VM_OPTIONS -Xms2g RESULT_SUFFIX -bigHeap)
