# SPECjvm2008. Each workload runs in a VM of its own, which is not a compliant run.
tandem_suite_preset(
  SPECjvm2008
  KIT_VARIABLE SPECJVM2008
  KIT_FILE SPECjvm2008.jar
  HARNESS specjvm2008
  KEY_BY_CASE
  WARMUP_TIME 120
  ITERATION_TIME 120
  RUN_TIME "60 + <WARMUP_TIME> + <ITERATION_TIME>"
  WORKING_DIRECTORY <KIT_DIR>
  LAUNCHER java
  VM_OPTIONS -Xms3g -XX:+UseSerialGC -XX:-UseCompressedOops
  ARGS -jar <KIT> -ikv -wt <WARMUP_TIME> -it <ITERATION_TIME>)

# The filter drops the composite that the kit prints for a lone workload.
foreach(workload IN ITEMS
        compiler.compiler compiler.sunflow compress crypto.aes crypto.rsa crypto.signverify derby mpegaudio
        scimark.fft.large scimark.fft.small scimark.lu.large scimark.lu.small scimark.monte_carlo
        scimark.sor.large scimark.sor.small scimark.sparse.large scimark.sparse.small
        serial sunflow xml.transform xml.validation)
  tandem_suite_member(${workload} FILTER "^<NAME_REGEX>$" ARGS <NAME>)
endforeach()

# A start-up workload runs once, whatever the times.
foreach(workload IN ITEMS
        compiler.compiler compiler.sunflow compress crypto.aes crypto.rsa crypto.signverify helloworld
        mpegaudio scimark.fft scimark.lu scimark.monte_carlo scimark.sor scimark.sparse
        serial sunflow xml.transform xml.validation)
  tandem_suite_member(startup.${workload} RUN_TIME 60 FILTER "^<NAME_REGEX>$" ARGS <NAME>)
endforeach()

# Every workload in one VM: all the scores, and the composite.
tandem_suite_member(composite ON_REQUEST BUDGET_ROUNDS 6
                    RUN_TIME "900 + 21 * (<WARMUP_TIME> + <ITERATION_TIME>)")
