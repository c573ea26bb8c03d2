# So little room that the collector runs all the time.
tandem_stress_preset(jvm-tiny-heap VM_OPTIONS -Xmx48m FAILURE_PATTERNS "hs_err_pid[0-9]+[.]log")
