# Every method is optimised before its first call, with no profile, so the VM must keep leaving compiled code.
tandem_stress_preset(jvm-deoptimize VM_OPTIONS -XX:-TieredCompilation -Xcomp
                     FAILURE_PATTERNS "Exception occurred in scope: " "hs_err_pid[0-9]+[.]log")
