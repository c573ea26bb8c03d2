format:
  line_width: 110
lint:
  # Tandem's private names start with _tandem_; variables that CMake defines keep their own case.
  function_pattern: "_?[a-z][0-9a-z_]+"
  macro_pattern: "_?[a-z][0-9a-z_]+"
  local_var_pattern: "[A-Za-z_][0-9A-Za-z_]*"
  private_var_pattern: "_[0-9A-Za-z_]+"
  public_var_pattern: "[A-Za-z][0-9A-Za-z_]*"
  internal_var_pattern: "_?[A-Z][0-9A-Z_]+"
  global_var_pattern: "[A-Z][0-9A-Za-z_]+"
  max_arguments: 6
  # C0113 wants a COMMENT on every custom command.
  disabled_codes: [C0113]
