# HotSpot checks the whole heap around every collection, and before it exits.
tandem_stress_preset(
  jvm-verify-heap
  VM_OPTIONS -XX:+UnlockDiagnosticVMOptions -XX:+VerifyBeforeGC -XX:+VerifyAfterGC -XX:+VerifyBeforeExit
  FAILURE_PATTERNS "hs_err_pid[0-9]+[.]log")
