# What a declaration runs, shared by benchmarks and stress runs.

# Call it between parsing and declaring. It checks TARGET, COMMAND and DEPENDS, and adds what the driver needs
# to find each variant's own program.
macro(_tandem_resolve_program)
  if(DEFINED arg_COMMAND AND NOT DEFINED arg_TARGET AND arg_COMMAND_COUNT EQUAL 1 AND TARGET "${arg_COMMAND}")
    _tandem_append(TARGET "${arg_COMMAND}")
    _tandem_clear(COMMAND)
  endif()
  if(DEFINED arg_TARGET AND DEFINED arg_COMMAND)
    _tandem_fail("give TARGET or COMMAND, not both; use DEPENDS for the targets that a COMMAND needs")
  elseif(NOT DEFINED arg_TARGET AND NOT DEFINED arg_COMMAND)
    _tandem_fail("say what to run, with TARGET <executable target> or COMMAND <program>")
  endif()
  foreach(_word IN LISTS CMAKE_CROSSCOMPILING_EMULATOR)
    if(CMAKE_CROSSCOMPILING AND DEFINED arg_TARGET)
      _tandem_append(EMULATOR "${_word}")
    endif()
  endforeach()
endmacro()
