# Gives targets the flags and the files that make their compiler use a checked-in profile.

# Keeps the parsed call until the end of the configure step, when all that its targets link is known.
# <active> is a generator expression.
function(_tandem_queue_profile active)
  get_property(calls GLOBAL PROPERTY _TANDEM_PROFILE_CALLS)
  list(LENGTH calls call)
  if(call EQUAL 0)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _tandem_apply_profiles)
  endif()
  set_property(GLOBAL APPEND PROPERTY _TANDEM_PROFILE_CALLS ${call})
  foreach(fact IN ITEMS arg_NAME arg_TARGETS active compiler_id digest profile)
    set_property(GLOBAL PROPERTY _TANDEM_PROFILE_${call}_${fact} "${${fact}}")
  endforeach()
endfunction()

# Sets the variables that _tandem_queue_profile kept.
macro(_tandem_recall_profile call)
  foreach(fact IN ITEMS arg_NAME arg_TARGETS active compiler_id digest profile)
    get_property(${fact} GLOBAL PROPERTY _TANDEM_PROFILE_${call}_${fact})
  endforeach()
endmacro()

# A target that is named gets that call's profile. Any other gets that of the first call that depends on it.
function(_tandem_apply_profiles)
  set(arg_FUNCTION tandem_use_profile)
  get_property(calls GLOBAL PROPERTY _TANDEM_PROFILE_CALLS)
  set(pending "")
  foreach(call IN LISTS calls)
    _tandem_recall_profile(${call})
    foreach(name IN LISTS arg_TARGETS)
      _tandem_require_compiled("${name}")
      _tandem_real_target(name "${name}")
      if(DEFINED call_of_${name} AND NOT call_of_${name} EQUAL call)
        _tandem_fail("'${name}' has a profile already; give all its profiles to one PROFILE")
      endif()
      set(call_of_${name} ${call})
      list(APPEND pending "${name}")
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES pending)
  while(NOT "${pending}" STREQUAL "")
    list(POP_FRONT pending target)
    _tandem_recall_profile(${call_of_${target}})
    _tandem_direct_dependencies(needed "${target}")
    get_property(sources TARGET "${target}" PROPERTY SOURCES)
    get_property(passed_on TARGET "${target}" PROPERTY INTERFACE_SOURCES)
    string(REGEX MATCHALL "TARGET_OBJECTS:[A-Za-z0-9_.+:-]+" objects "${sources};${passed_on}")
    list(TRANSFORM objects REPLACE "TARGET_OBJECTS:" "")
    foreach(name IN LISTS needed objects)
      if(TARGET "${name}")
        _tandem_real_target(name "${name}")
      endif()
      if(TARGET "${name}" AND NOT DEFINED call_of_${name} AND NOT active STREQUAL "0")
        set(call_of_${name} ${call_of_${target}})
        list(APPEND pending "${name}")
      endif()
    endforeach()
    _tandem_is_compiled(compiled "${target}")
    if(compiled AND NOT active STREQUAL "0" AND compiler_id STREQUAL "GNU")
      _tandem_use_gcc_profile("${target}")
      list(APPEND gcc_targets_${call_of_${target}} "${target}")
    elseif(compiled AND NOT active STREQUAL "0")
      _tandem_use_clang_profile("${target}")
    endif()
  endwhile()
  foreach(call IN LISTS calls)
    _tandem_recall_profile(${call})
    _tandem_require_known_targets(${gcc_targets_${call}})
  endforeach()
endfunction()

# GCC's profile is of objects, so it can be seen at once if it is of other targets altogether.
function(_tandem_require_known_targets)
  string(REGEX REPLACE "[][*?]" "[\\0]" pattern "${profile}")
  if(ARGC GREATER 0)
    file(GLOB names RELATIVE "${profile}" "${pattern}/*.gcda")
    list(TRANSFORM names REPLACE ".*CMakeFiles#([^#]+)[.]dir#.*" "\\1")
    foreach(name IN LISTS names)
      # A very long name has lost its target.
      if(name IN_LIST ARGN OR name MATCHES "[.]gcda$")
        return()
      endif()
    endforeach()
    list(REMOVE_DUPLICATES names)
    list(JOIN names ", " names)
    _tandem_report_unfit("the profile ${profile} is of other targets (${names}). Train it again")
  endif()
endfunction()

# Says why the parsed call has no profile.
function(_tandem_report_unfit why)
  if(TANDEM_USE_PROFILE STREQUAL "REQUIRED" AND NOT "$CACHE{TANDEM_VARIANT_BUILD}")
    _tandem_fail("${why}. TANDEM_USE_PROFILE is REQUIRED, so this is an error")
  endif()
  message(WARNING "tandem_use_profile(${arg_NAME}): ${why}. The build goes on without a profile")
endfunction()

# Sets <out> to whether this project compiles sources for the target.
function(_tandem_is_compiled out target)
  get_target_property(imported "${target}" IMPORTED)
  get_target_property(type "${target}" TYPE)
  set(${out} FALSE PARENT_SCOPE)
  if(NOT imported AND type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE|OBJECT)_LIBRARY)$")
    set(${out} TRUE PARENT_SCOPE)
  endif()
endfunction()

# Stops unless a profile could apply to the target.
function(_tandem_require_compiled name)
  set(compiled FALSE)
  if(TARGET "${name}")
    _tandem_is_compiled(compiled "${name}")
  endif()
  if(NOT compiled)
    _tandem_fail("'${name}' is no program or library that this project compiles; check the name")
  endif()
endfunction()

# Adds flags for C and C++ where the profile's compiler builds them.
function(_tandem_add_profile_flags target)
  set(languages "$<OR:$<COMPILE_LANG_AND_ID:C,${compiler_id}>,$<COMPILE_LANG_AND_ID:CXX,${compiler_id}>>")
  foreach(flag IN LISTS ARGN)
    target_compile_options("${target}" PRIVATE "$<$<AND:${active},${languages}>:${flag}>")
  endforeach()
endfunction()

# Clang reads a copy that is named after its content, so a new profile is a new command line.
function(_tandem_use_clang_profile target)
  set(copy "${CMAKE_BINARY_DIR}/tandem/profiles/${digest}.profdata")
  file(COPY_FILE "${profile}" "${copy}" ONLY_IF_DIFFERENT) # cmake-lint: disable=E1126
  _tandem_add_profile_flags("${target}" "-fprofile-use=${copy}" -Wno-backend-plugin -Wno-pass-failed
                            -Wno-profile-instr-out-of-date -Wno-profile-instr-unprofiled)
  # Tandem's profiles know a static function by its file's name alone, and those made by hand by its path.
  get_property(known GLOBAL PROPERTY _TANDEM_PROFILE_PATHS_${digest} SET)
  if(NOT known)
    file(STRINGS "${copy}" paths LIMIT_COUNT 1 REGEX "/[^/]+[.](c|cc|cpp|cxx|C)[:;][_A-Za-z]")
    set_property(GLOBAL PROPERTY _TANDEM_PROFILE_PATHS_${digest} "${paths}")
  endif()
  get_property(paths GLOBAL PROPERTY _TANDEM_PROFILE_PATHS_${digest})
  if("${paths}" STREQUAL "")
    _tandem_add_profile_flags("${target}" "SHELL:-mllvm -static-func-full-module-prefix=false")
  endif()
endfunction()

# GCC and ccache look for the counts beside each object, and a step of the build puts them there. Unlike a
# folder given to -fprofile-use, that depends on no path. The prefix map changes nothing, but makes a new
# profile a new command line. A macro would spoil precompiled headers that other targets share.
function(_tandem_use_gcc_profile target)
  # These warnings depend on what is inlined, so a profile brings new ones that nobody can foresee.
  set(lenient aggressive-loop-optimizations array-bounds free-nonheap-object format-overflow format-truncation
              inline maybe-uninitialized nonnull null-dereference restrict strict-overflow stringop-overflow
              stringop-overread stringop-truncation)
  list(TRANSFORM lenient PREPEND -Wno-error=)
  _tandem_add_profile_flags("${target}" -fprofile-use -fprofile-correction --param=profile-func-internal-id=1
                            -fdebug-prefix-map=/${digest}=/${digest} -Wno-coverage-mismatch
                            -Wno-missing-profile ${lenient})
  # clang-tidy is given the same flags, and does not know them.
  set(tolerance -fno-profile-use -Wno-ignored-optimization-argument -Wno-unknown-warning-option
                -Wno-unused-command-line-argument)
  list(TRANSFORM tolerance PREPEND --extra-arg=)
  foreach(language IN ITEMS C CXX)
    get_target_property(tidy "${target}" ${language}_CLANG_TIDY)
    if(tidy)
      set_property(TARGET "${target}" APPEND PROPERTY ${language}_CLANG_TIDY ${tolerance})
    endif()
  endforeach()
  list(TRANSFORM lenient REPLACE ".+" "$<$<AND:${active},$<LINK_LANGUAGE:C,CXX>>:\\0>")
  target_link_options("${target}" PRIVATE ${lenient})

  get_target_property(folder "${target}" BINARY_DIR)
  set(order "${CMAKE_BINARY_DIR}/tandem/profiles/${target}-$<CONFIG>.txt")
  file(GENERATE OUTPUT "${order}"
       CONTENT "${digest};${target};${profile};$<${active}:$<TARGET_OBJECTS:${target}>>")
  # Whatever deletes the counts deletes this too.
  set(stamp "${folder}/CMakeFiles/${target}.dir/profile-$<CONFIG>.stamp")
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../scripts/PlaceCounts.cmake")
  add_custom_command(OUTPUT "${stamp}" DEPENDS "${order}" VERBATIM
                     COMMAND "${CMAKE_COMMAND}" "-DORDER=${order}" "-DSTAMP=${stamp}" -P "${script}"
                     COMMENT "Placing the profile of ${target}")
  add_custom_target("tandem-profile-${target}" DEPENDS "${stamp}" COMMENT "")
  add_dependencies("${target}" "tandem-profile-${target}")
endfunction()
