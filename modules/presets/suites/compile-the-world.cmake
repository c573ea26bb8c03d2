# How long a VM takes to compile every method in a jar, by default that of the class library.
tandem_suite_preset(
  "the jar to compile"
  KIT_VARIABLE JAVA_HOME
  KIT_FILE jre/lib/rt.jar lib/rt.jar
  HARNESS regex
  SCORES "CompileTime:ms=CompileTheWorld : Done [(][0-9]+ classes, [0-9]+ methods, ([0-9]+) ms"
  FAILURE_PATTERNS "Exception occurred in scope: " "hs_err_pid[0-9]+[.]log"
  KEY_BY_CASE
  OPT_IN
  RUN_TIME 600
  LAUNCHER java
  ARGS -XX:+CompileTheWorld -Xbootclasspath/p:<KIT>)

tandem_suite_member(full)
tandem_suite_member(no-inline VM_OPTIONS -XX:-Inline RESULT_SUFFIX -noInline)
