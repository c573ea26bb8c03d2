# SPECjbb2005, with the warehouses and times in the kit's SPECjbb.props.
tandem_suite_preset(
  SPECjbb2005
  KIT_VARIABLE SPECJBB2005
  KIT_FILE jbb.jar
  HARNESS specjbb
  KEY_BY_CASE
  RUN_TIME 3600
  BUDGET_ROUNDS 6
  WORKING_DIRECTORY <KIT_DIR>
  LAUNCHER java
  VM_OPTIONS -Xms3g -XX:+UseSerialGC -XX:-UseCompressedOops
  ARGS -cp jbb.jar:check.jar spec.jbb.JBBmain -propfile SPECjbb.props)

tandem_suite_member(score)
