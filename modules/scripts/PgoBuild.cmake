# Included before project() in the instrumented and the optimised build of a PGO variant. The driver sets:
#   _TANDEM_PGO_COMPILER_ID   C and C++ take part only where this compiler builds them
#   _TANDEM_PGO_COMPILE       flags, quoted for a shell
#   _TANDEM_PGO_LINK          likewise
#   _TANDEM_PGO_LAUNCHER      the words to put before each compiler command, if any
#   _TANDEM_PGO_OWN_PROFILE   whether tandem_use_profile is to do nothing
#   _TANDEM_PGO_BOLT          the variant's name, if BOLT is to follow
#   _TANDEM_PGO_LINK_LAUNCHER the words to put before each link command then

# Puts the launchers on every target in or below <directory>. CMAKE_CXX_COMPILER_LAUNCHER would not do,
# because projects set it themselves.
function(_tandem_pgo_use_launcher directory)
  # An object from a cache or another machine comes without the evidence that it used the profile.
  set(remote "ccache|buildcache|distcc|icecc")
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  set_property(DIRECTORY "${directory}" PROPERTY RULE_LAUNCH_COMPILE)
  foreach(target IN LISTS targets)
    set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_COMPILE)
    foreach(language IN ITEMS C CXX)
      get_property(own TARGET "${target}" PROPERTY ${language}_COMPILER_LAUNCHER)
      if(own MATCHES "${remote}")
        set(own "")
      endif()
      set_property(TARGET "${target}" PROPERTY ${language}_COMPILER_LAUNCHER ${own})
      get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_ID)
      get_property(linker TARGET "${target}" PROPERTY ${language}_LINKER_LAUNCHER)
      set_property(TARGET "${target}" PROPERTY ${language}_LINKER_LAUNCHER
                                               ${_TANDEM_PGO_LINK_LAUNCHER} ${linker})
      if(id STREQUAL _TANDEM_PGO_COMPILER_ID)
        set_property(TARGET "${target}" PROPERTY ${language}_COMPILER_LAUNCHER ${_TANDEM_PGO_LAUNCHER} ${own})
      endif()
    endforeach()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _tandem_pgo_use_launcher("${child}")
  endforeach()
endfunction()

foreach(tandem_language IN ITEMS C CXX)
  set(_tandem_condition "${tandem_language},${_TANDEM_PGO_COMPILER_ID}")
  add_compile_options("$<$<COMPILE_LANG_AND_ID:${_tandem_condition}>:SHELL:${_TANDEM_PGO_COMPILE}>")
  add_link_options("$<$<LINK_LANG_AND_ID:${_tandem_condition}>:SHELL:${_TANDEM_PGO_LINK}>")
endforeach()
if(_TANDEM_PGO_LAUNCHER)
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _tandem_pgo_use_launcher "${CMAKE_SOURCE_DIR}")
endif()
if(_TANDEM_PGO_BOLT)
  _tandem_quote(_tandem_list "${CMAKE_BINARY_DIR}/tandem/bolt/files")
  _tandem_quote(_tandem_script "${CMAKE_CURRENT_LIST_DIR}/CheckBolted.cmake")
  install(CODE "set(_TANDEM_BOLTED ${_tandem_list})
                set(_TANDEM_BOLT_VARIANT ${_TANDEM_PGO_BOLT})
                include(${_tandem_script})" ALL_COMPONENTS)
endif()
