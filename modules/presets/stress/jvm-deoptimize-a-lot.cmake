# Deoptimises at every return from the runtime, and checks references. Only a debug build of HotSpot has these
# options; any other refuses to start.
tandem_stress_preset(jvm-deoptimize-a-lot
                     VM_OPTIONS -XX:-TieredCompilation -XX:+DeoptimizeALot -XX:+VerifyOops
                     FAILURE_PATTERNS "Exception occurred in scope: " "hs_err_pid[0-9]+[.]log")
