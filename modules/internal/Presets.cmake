# What suites and stress runs share: finding a preset, and laying one call's keywords over another's.

# Sets <out> to a preset's file. <preset> is a path that ends in .cmake, or a name in presets/<folder>.
function(_tandem_find_preset out folder preset)
  cmake_path(SET shipped NORMALIZE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../presets/${folder}")
  file(GLOB names RELATIVE "${shipped}" "${shipped}/*.cmake")
  list(TRANSFORM names REPLACE "[.]cmake$" "")
  if(preset IN_LIST names)
    set(${out} "${shipped}/${preset}.cmake" PARENT_SCOPE)
  elseif(preset MATCHES "[.]cmake$")
    cmake_path(ABSOLUTE_PATH preset NORMALIZE)
    if(NOT EXISTS "${preset}" OR IS_DIRECTORY "${preset}")
      _tandem_fail("PRESET names ${preset}, which is not a file; copy one from ${shipped} to start from")
    endif()
    set(${out} "${preset}" PARENT_SCOPE)
  else()
    list(JOIN names ", " names)
    _tandem_fail("unknown PRESET '${preset}'; give the path of a .cmake file, or choose from: ${names}")
  endif()
endfunction()

# Copies the parsed keywords to <layer>_<keyword> and so on. In a preset's function, PARENT_SCOPE as a further
# argument hands them to the function that included the preset.
macro(_tandem_keep_layer layer)
  set(${layer}_KEYWORDS "${arg_KEYWORDS}" ${ARGN})
  foreach(layer_keyword IN LISTS _spec_OPTIONS _spec_ONE _spec_MANY _spec_REST)
    unset(${layer}_${layer_keyword} ${ARGN})
  endforeach()
  foreach(layer_keyword IN LISTS arg_KEYWORDS)
    set(${layer}_${layer_keyword} "${arg_${layer_keyword}}" ${ARGN})
    set(${layer}_${layer_keyword}_COUNT ${arg_${layer_keyword}_COUNT} ${ARGN})
    foreach(layer_index RANGE 1 ${arg_${layer_keyword}_COUNT} 1)
      set(${layer}_${layer_keyword}_${layer_index} "${arg_${layer_keyword}_${layer_index}}" ${ARGN})
    endforeach()
  endforeach()
endmacro()

# Adds a layer's keywords to the parsed ones. Those in the list <additive> add up, and the others replace.
macro(_tandem_apply_layer layer additive)
  foreach(layer_keyword IN LISTS ${layer}_KEYWORDS)
    if(NOT layer_keyword IN_LIST ${additive})
      _tandem_clear(${layer_keyword})
    endif()
    foreach(layer_index RANGE 1 ${${layer}_${layer_keyword}_COUNT} 1)
      _tandem_append(${layer_keyword} "${${layer}_${layer_keyword}_${layer_index}}")
    endforeach()
  endforeach()
endmacro()

# Forgets every parsed keyword.
macro(_tandem_clear_all)
  foreach(layer_keyword IN LISTS arg_KEYWORDS)
    _tandem_clear(${layer_keyword})
  endforeach()
endmacro()

# Gives <keyword> a value unless it has one.
macro(_tandem_default keyword value)
  if(NOT "${keyword}" IN_LIST arg_KEYWORDS)
    _tandem_append(${keyword} "${value}")
  endif()
endmacro()
