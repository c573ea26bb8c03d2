# tandem_add_pgo: a variant that is optimised with a profile of declared benchmarks, and the build targets of
# its phases. docs/reference.md describes the keywords.

# Declares the variant <name>, and the targets <name>, <name>-<phase> and <name>-install.
function(tandem_add_pgo)
  _tandem_variant_keywords()
  list(REMOVE_ITEM variant_one BUILD_DIR)
  _tandem_parse_arguments(tandem_add_pgo OPTIONS BOLT ${variant_options}
                          ONE DEVICE HOT_BLOCKS MAX_STALE OUTPUT_DIR PROFILE ${variant_one}
                          MANY TARGETS TRAIN ${variant_many})
  _tandem_check_variant()
  _tandem_check_pgo()
  _tandem_clear(INSTALL_PREFIX)
  _tandem_append(INSTALL_PREFIX "${CMAKE_INSTALL_PREFIX}")
  _tandem_declare(pgo VARIANT)

  # The driver knows what is out of date, and runs the earlier phases too. So no target depends on another,
  # which would only repeat those checks.
  _tandem_driver(driver)
  set(phases instrument train collect merge optimize)
  if(arg_BOLT)
    list(APPEND phases bolt)
  endif()
  foreach(phase IN ITEMS "" ${phases} install)
    set(target "${arg_NAME}-${phase}")
    if(phase STREQUAL "")
      set(target "${arg_NAME}")
      list(GET phases -1 phase)
    endif()
    if(TARGET "${target}")
      _tandem_fail("it needs the target name '${target}', which is taken; choose another name")
    endif()
    add_custom_target("${target}" USES_TERMINAL VERBATIM
                      COMMAND "${driver}" pgo "${arg_NAME}" --until ${phase} --build-dir "${CMAKE_BINARY_DIR}"
                              --config "$<CONFIG>")
    add_dependencies("${target}" Tandem::tandem)
  endforeach()
endfunction()

# Refuses what can be seen to be wrong without building.
function(_tandem_check_pgo)
  if(NOT arg_NAME MATCHES "^[A-Za-z0-9_][A-Za-z0-9_.+-]*$")
    _tandem_fail("the name is also a build target's, so use only letters, digits and _ . + -")
  endif()
  if(NOT DEFINED arg_TRAIN AND NOT DEFINED arg_PROFILE)
    _tandem_fail("say where the profile comes from, with TRAIN <benchmark>... or PROFILE <existing profile>")
  endif()
  if(arg_BOLT AND NOT DEFINED arg_TRAIN)
    _tandem_fail("BOLT needs a profile of the very program that was linked; add TRAIN <benchmark>...")
  endif()
  _tandem_check_values(TRAIN "^[^=]+(=[1-9][0-9]*)?$" "<benchmark> or <benchmark>=<positive whole number>")
  _tandem_check_values(HOT_BLOCKS "^[0-9]+$" "the least count to list, such as 10000")
  _tandem_check_values(MAX_STALE "^[0-9]+([.,][0-9]+)? ?%?$" "a percentage such as 5%")
  foreach(target IN LISTS arg_TARGETS)
    _tandem_require(TARGETS target "${target}")
  endforeach()
  foreach(trainer IN LISTS arg_TRAIN)
    string(REGEX REPLACE "=.*" "" trainer "${trainer}")
    _tandem_require(TRAIN benchmark "${trainer}")
  endforeach()
  if(DEFINED arg_DEVICE AND NOT arg_DEVICE MATCHES "://")
    _tandem_require(DEVICE device "${arg_DEVICE}")
  endif()
endfunction()
