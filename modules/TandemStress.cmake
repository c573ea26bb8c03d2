# tandem_add_stress: a test that repeats a program under stress until it fails. A preset is a file that calls
# tandem_stress_preset. docs/stress.md describes both.

# Declares a stress run and its test.
function(tandem_add_stress)
  _tandem_parse_arguments(
    tandem_add_stress OPTIONS LONG OPT_IN
    ONE BENCHMARK DEVICE FILTER HARNESS REPEAT TARGET TIMEOUT VARIANT WORKING_DIRECTORY
    MANY COMMAND DATA DEPENDS ENVIRONMENT FAILURE_PATTERNS LABELS LAUNCHER PRESET SUCCESS_PATTERNS VM_OPTIONS
    REST ARGS)
  _tandem_check_stress()
  _tandem_keep_layer(user)
  _tandem_clear_all()
  set(additive ENVIRONMENT FAILURE_PATTERNS VM_OPTIONS)
  foreach(preset IN LISTS user_PRESET)
    _tandem_find_preset(preset_file stress "${preset}")
    set(preset_KEYWORDS "")
    include("${preset_file}")
    if(NOT preset_KEYWORDS)
      _tandem_fail("${preset_file} adds no stress; it must call tandem_stress_preset")
    endif()
    _tandem_apply_layer(preset additive)
  endforeach()
  _tandem_apply_layer(user additive)

  if(DEFINED arg_BENCHMARK)
    _tandem_use_targets(DEPENDS ${arg_DEPENDS})
  else()
    _tandem_resolve_program()
  endif()
  _tandem_declare(stress)
  _tandem_add_stress_test()
endfunction()

# In a preset: the options and environment that make one kind of stress.
function(tandem_stress_preset)
  _tandem_parse_arguments(tandem_stress_preset MANY ENVIRONMENT FAILURE_PATTERNS VM_OPTIONS)
  _tandem_check_values(ENVIRONMENT "^[^=]+=" "<name>=<value>")
  _tandem_keep_layer(preset PARENT_SCOPE)
endfunction()

# Finds at configure time the mistakes that can be found then.
function(_tandem_check_stress)
  if(arg_NAME MATCHES "[][;\\\n]|[$]<")
    _tandem_fail("a name cannot hold ; [ ] \\ $< or a line break; choose another")
  endif()
  if(NOT ";${arg_KEYWORDS};" MATCHES ";(BENCHMARK|TARGET|COMMAND);")
    _tandem_fail("say what to run, with TARGET <executable target>, COMMAND <program> or BENCHMARK <name>")
  elseif(DEFINED arg_BENCHMARK AND (DEFINED arg_TARGET OR DEFINED arg_COMMAND))
    _tandem_fail("BENCHMARK says what to run already; remove TARGET or COMMAND")
  endif()
  _tandem_check_values(REPEAT "^0*[1-9][0-9]*$" "a whole number above zero")
  _tandem_check_values(ENVIRONMENT "^[^=]+=" "<name>=<value>")
  if(arg_LABELS MATCHES "bench")
    _tandem_fail("a label that holds 'bench' would put a stress run into ctest -L bench; choose another")
  endif()
  if(DEFINED arg_VARIANT)
    _tandem_require(VARIANT variant "${arg_VARIANT}")
  endif()
  if(DEFINED arg_BENCHMARK)
    _tandem_require(BENCHMARK benchmark "${arg_BENCHMARK}")
  endif()
endfunction()

# Adds the test of the parsed stress run.
function(_tandem_add_stress_test)
  set(visibility "")
  if(arg_OPT_IN)
    set(visibility OPT_IN)
  endif()
  set(labels stress ${arg_LABELS})
  if(arg_LONG)
    list(APPEND labels long)
  endif()
  set(isolation "")
  if(DEFINED arg_DEVICE)
    _tandem_device_test_properties(isolation "${arg_DEVICE}")
  elseif(DEFINED arg_BENCHMARK)
    # It shares the benchmark's working directory, and perhaps its device.
    set(isolation RUN_SERIAL TRUE)
  endif()
  _tandem_add_test("stress.${arg_NAME}" ${visibility} DRIVER stress "--name=${arg_NAME}" LABELS ${labels}
                   PROPERTIES ${isolation})
endfunction()
