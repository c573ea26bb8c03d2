# What a declaration runs, shared by benchmarks and stress runs.

# Call it between parsing and declaring. It checks TARGET, COMMAND and DEPENDS, and adds what the driver needs
# to find each variant's own program.
macro(_tandem_resolve_program)
  if(DEFINED arg_TARGET AND DEFINED arg_COMMAND)
    _tandem_fail("give TARGET or COMMAND, not both; use DEPENDS for the targets that a COMMAND needs")
  elseif(NOT DEFINED arg_TARGET AND NOT DEFINED arg_COMMAND)
    _tandem_fail("say what to run, with TARGET <executable target> or COMMAND <program>")
  endif()
  _tandem_check_values(ENVIRONMENT "^[^=]+=" "<name>=<value>")

  _tandem_classify_program(_program_keyword _program)
  if(_program_keyword)
    _tandem_clear(TARGET)
    _tandem_clear(COMMAND)
    _tandem_append(${_program_keyword} "${_program}")
  endif()
  _tandem_expand_executable(COMMAND)
  _tandem_expand_executable(LAUNCHER)
  _tandem_expand_executable(SETUP)
  _tandem_expand_executable(PREPARE)
  _tandem_expand_executable(CLEANUP)
  _tandem_depend_on_mentions(COMMAND)
  _tandem_depend_on_mentions(LAUNCHER)
  _tandem_depend_on_mentions(SETUP)
  _tandem_depend_on_mentions(PREPARE)
  _tandem_depend_on_mentions(CLEANUP)
  _tandem_depend_on_mentions(ARGS)
  _tandem_depend_on_mentions(ENVIRONMENT)
  _tandem_use_targets(TARGET ${arg_TARGET})
  _tandem_use_targets(DEPENDS ${arg_DEPENDS})
endmacro()

# As in add_test, a first word that names an executable target stands for its file.
macro(_tandem_expand_executable keyword)
  if(DEFINED arg_${keyword} AND TARGET "${arg_${keyword}_1}")
    get_target_property(_type "${arg_${keyword}_1}" TYPE)
    if(_type STREQUAL "EXECUTABLE")
      string(LENGTH "${arg_${keyword}_1}" _length)
      string(SUBSTRING "${arg_${keyword}}" ${_length} -1 _rest)
      set(arg_${keyword}_1 "$<TARGET_FILE:${arg_${keyword}_1}>")
      set(arg_${keyword} "${arg_${keyword}_1}${_rest}")
    endif()
  endif()
endmacro()

# Adds to DEPENDS the project's targets whose files <keyword> names.
macro(_tandem_depend_on_mentions keyword)
  string(REGEX MATCHALL "[$]<TARGET_(SONAME_|LINKER_)?FILE(_DIR|_NAME)?:[^$>]+>"
               _mentions "${arg_${keyword}}")
  list(TRANSFORM _mentions REPLACE "^[$]<[A-Z_]+:(.*)>$" "\\1")
  foreach(mention IN LISTS _mentions)
    _tandem_is_imported(_imported "${mention}")
    if(NOT _imported AND NOT mention IN_LIST arg_DEPENDS)
      _tandem_append(DEPENDS "${mention}")
    endif()
  endforeach()
endmacro()

# Sets <out> to whether <name> is a target that this project does not build.
function(_tandem_is_imported out name)
  set(imported FALSE)
  if(TARGET "${name}")
    get_target_property(imported "${name}" IMPORTED)
  endif()
  set(${out} ${imported} PARENT_SCOPE)
endfunction()

# A lone word that names a target is a TARGET if this project builds it, and a COMMAND if it is imported.
function(_tandem_classify_program keyword_out program_out)
  set(word "${arg_TARGET}${arg_COMMAND}")
  set(${keyword_out} "" PARENT_SCOPE)
  _tandem_is_imported(imported "${word}")
  if(imported)
    set(${keyword_out} COMMAND PARENT_SCOPE)
    set(${program_out} "$<TARGET_FILE:${word}>" PARENT_SCOPE)
  elseif(TARGET "${word}")
    set(${keyword_out} TARGET PARENT_SCOPE)
    set(${program_out} "${word}" PARENT_SCOPE)
  endif()
endfunction()

# Requires the targets that <keyword> names, and lets the driver ask for them in the user's own build.
function(_tandem_use_targets keyword)
  foreach(target IN LISTS ARGN)
    _tandem_require(${keyword} target "${target}")
    set_property(GLOBAL APPEND PROPERTY _TANDEM_TARGETS "${target}")
  endforeach()
endfunction()

# Runs at the end of the top-level CMakeLists.txt, when every target exists.
function(_tandem_finish_programs)
  get_property(used GLOBAL PROPERTY _TANDEM_TARGETS)
  _tandem_describe_targets(targets ${used})
  foreach(target IN LISTS targets)
    # The build folder's path would otherwise make the same code differ from a variant's.
    set_target_properties("${target}" PROPERTIES BUILD_RPATH_USE_ORIGIN TRUE)
  endforeach()
  # Building this target makes CMake run again if it has to, and nothing else.
  add_custom_target(tandem-plan)
endfunction()
