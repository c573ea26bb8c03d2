# Included before the first project() call of a variant, whose own sources stay as they are. The driver sets:
#   _TANDEM_COMPILE_FLAGS, _TANDEM_LINK_FLAGS   as shell words
#   _TANDEM_PREFIX_MAPS                         likewise
#   _TANDEM_COMPILE_LAUNCHER                    the driver, if it may supply objects from other builds
#   _TANDEM_OWN_FOLDERS                         those that no other build writes to
#   _TANDEM_FETCHED_CONTENT                     <NAME>=<hash of its declaration>=<folder> for the user's build
#   _TANDEM_CPM_SEED                            a folder that CPM_SOURCE_CACHE starts as a copy of

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/Describe.cmake")
# A project need not load Tandem here, but tandem_use_profile is part of how it is built.
foreach(module IN ITEMS internal/Arguments internal/ProfileFit internal/ProfileTargets TandemProfile)
  include("${CMAKE_CURRENT_LIST_DIR}/../${module}.cmake")
endforeach()

# Sets <out> to an option that stands for the shell words in <words>. SHELL: keeps CMake from dropping
# repeats.
function(_tandem_shell_option out words)
  string(REPLACE ">" "$<ANGLE-R>" words "${words}")
  string(REPLACE ";" "$<SEMICOLON>" words "${words}")
  set(${out} "SHELL:${words}" PARENT_SCOPE)
endfunction()

# Directory options come after CMAKE_<LANG>_FLAGS_<CONFIG>, so a variant's -O1 beats Release's -O3.
function(_tandem_add_variant_options)
  _tandem_shell_option(compile "${_TANDEM_COMPILE_FLAGS}")
  _tandem_shell_option(link "${_TANDEM_COMPILE_FLAGS} ${_TANDEM_LINK_FLAGS}")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${compile}>")
  add_link_options("${link}")

  # With the user's paths in __FILE__ and the debug information, the same source gives the same bytes.
  _tandem_shell_option(maps "${_TANDEM_PREFIX_MAPS}")
  foreach(language IN ITEMS C CXX)
    set(version "$<${language}_COMPILER_VERSION>")
    set(gcc "$<AND:$<COMPILE_LANG_AND_ID:${language},GNU>,$<VERSION_GREATER_EQUAL:${version},8>>")
    set(clang "$<COMPILE_LANG_AND_ID:${language},Clang,AppleClang>")
    set(clang "$<AND:${clang},$<VERSION_GREATER_EQUAL:${version},10>>")
    add_compile_options("$<$<OR:${gcc},${clang}>:${maps}>")
  endforeach()
endfunction()

# The compiler was not yet known when the options were added. MSVC would ignore GCC's levels, and its linker
# takes none of the compiler's flags.
function(_tandem_respell_for_msvc target)
  set(flags " ${_TANDEM_COMPILE_FLAGS} ")
  foreach(pair IN ITEMS -O0=/Od -Og=/Od -O1=/O1 -Os=/O1 -Oz=/O1 "-O3=/O2 /Ob3" "-Ofast=/O2 /fp:fast" -g=/Z7)
    string(REPLACE "=" ";" pair "${pair}")
    list(GET pair 0 gcc)
    list(GET pair 1 respelt)
    string(REPLACE " ${gcc} " " ${respelt} " flags "${flags}")
  endforeach()
  _tandem_replace_option("${target}" COMPILE_OPTIONS "${_TANDEM_COMPILE_FLAGS}" "${flags}")
  _tandem_replace_option("${target}" COMPILE_OPTIONS "${_TANDEM_PREFIX_MAPS}" "")
  _tandem_replace_option("${target}" LINK_OPTIONS "${_TANDEM_COMPILE_FLAGS} ${_TANDEM_LINK_FLAGS}"
                         "${_TANDEM_LINK_FLAGS}")
endfunction()

# Puts the shell words <new> in the place of <old> among a target's options.
function(_tandem_replace_option target property old new)
  _tandem_shell_option(old "${old}")
  _tandem_shell_option(new "${new}")
  get_property(options TARGET "${target}" PROPERTY ${property})
  string(REPLACE "${old}" "${new}" options "${options}")
  set_property(TARGET "${target}" PROPERTY ${property} "${options}")
endfunction()

# Puts a clone back as it was downloaded, unless its declaration patches it.
function(_tandem_undo_edits clone name)
  get_property(details GLOBAL PROPERTY _FetchContent_${name}_savedDetails)
  if(IS_DIRECTORY "${clone}/.git" AND details MATCHES "GIT_REPOSITORY" AND NOT details MATCHES "_COMMAND")
    execute_process(COMMAND git --git-dir=.git reset --quiet --hard WORKING_DIRECTORY "${clone}")
    execute_process(COMMAND git --git-dir=.git clean --quiet -dfx WORKING_DIRECTORY "${clone}")
  endif()
endfunction()

# Called when FetchContent looks for a local copy, which is after the declaration. Setting the variable up
# front would give an old commit the new version of a dependency. A dependency provider would see neither
# FetchContent_Populate nor a project that has a provider of its own.
function(_tandem_share_content variable)
  string(REPLACE "FETCHCONTENT_SOURCE_DIR_" "" content "${variable}")
  _tandem_hash_declared_content(hash ${content})
  foreach(fetched IN LISTS _TANDEM_FETCHED_CONTENT)
    if(fetched MATCHES "^([^=]*)=(any|${hash})=(.*)$" AND CMAKE_MATCH_1 STREQUAL content)
      set(folder "${CMAKE_MATCH_3}")
      # A dependency may write to its own sources, so only Tandem itself is used in place.
      if(NOT CMAKE_MATCH_2 STREQUAL "any")
        string(TOLOWER "${content}" name)
        set(copy "${CMAKE_BINARY_DIR}/_deps/${name}-src")
        if(NOT EXISTS "${copy}.${hash}")
          file(REMOVE_RECURSE "${copy}")
          file(COPY "${folder}/" DESTINATION "${copy}")
          _tandem_undo_edits("${copy}" ${name})
          file(TOUCH "${copy}.${hash}")
        endif()
        set(folder "${copy}")
      endif()
      set(${variable} "${folder}" CACHE PATH "The user's build has fetched the same" FORCE)
    endif()
  endforeach()
endfunction()

# Sets <out> to the real path of <path>, or of the nearest folder above it that exists.
function(_tandem_resolve_links out path)
  cmake_path(NORMAL_PATH path)
  while(IS_ABSOLUTE "${path}" AND NOT EXISTS "${path}")
    cmake_path(GET path PARENT_PATH path)
  endwhile()
  get_filename_component(path "${path}" REALPATH)
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# A project that writes its programs to a fixed place would overwrite the user's, or another variant's.
function(_tandem_keep_outputs_inside target)
  get_target_property(folder "${target}" SOURCE_DIR)
  string(TOUPPER "${CMAKE_BUILD_TYPE}${CMAKE_CONFIGURATION_TYPES}" config)
  foreach(kind IN ITEMS RUNTIME LIBRARY ARCHIVE)
    set(old_style LIBRARY_OUTPUT_PATH)
    if(kind STREQUAL "RUNTIME")
      set(old_style EXECUTABLE_OUTPUT_PATH)
    endif()
    get_directory_property(output DIRECTORY "${folder}" DEFINITION ${old_style})
    foreach(property IN ITEMS ${kind}_OUTPUT_DIRECTORY ${kind}_OUTPUT_DIRECTORY_${config})
      get_target_property(value "${target}" ${property})
      if(value)
        set(output "${value}")
      endif()
    endforeach()
    string(REGEX REPLACE "^[$]<1:(.*)>$" "\\1" output "${output}")
    set(inside FALSE)
    _tandem_resolve_links(real "${output}")
    foreach(own IN LISTS _TANDEM_OWN_FOLDERS)
      _tandem_resolve_links(own "${own}")
      cmake_path(IS_PREFIX own "${real}" NORMALIZE inside)
      if(inside)
        break()
      endif()
    endforeach()
    if(IS_ABSOLUTE "${output}" AND NOT inside)
      cmake_path(GET output RELATIVE_PART output)
      set(output "${CMAKE_BINARY_DIR}/outputs/${output}")
      set_target_properties("${target}" PROPERTIES ${kind}_OUTPUT_DIRECTORY "${output}"
                                                   ${kind}_OUTPUT_DIRECTORY_${config} "${output}")
    endif()
  endforeach()
endfunction()

# Runs at the end of the top-level CMakeLists.txt.
function(_tandem_finish_variant)
  set(folders "${CMAKE_SOURCE_DIR}")
  set(targets "")
  while(NOT "${folders}" STREQUAL "")
    list(POP_FRONT folders folder)
    get_directory_property(below DIRECTORY "${folder}" SUBDIRECTORIES)
    get_directory_property(here DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(APPEND folders ${below})
    list(APPEND targets ${here})
  endwhile()
  _tandem_describe_targets(targets ${targets})
  foreach(target IN LISTS targets)
    _tandem_keep_outputs_inside("${target}")
    if(MSVC)
      _tandem_respell_for_msvc("${target}")
    endif()
    set_target_properties("${target}" PROPERTIES BUILD_RPATH_USE_ORIGIN TRUE)
  endforeach()
  if(_TANDEM_COMPILE_LAUNCHER)
    get_property(own GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
    string(REPLACE "'" "'\\''" launcher "${_TANDEM_COMPILE_LAUNCHER}")
    string(REPLACE "$" "$$" launcher "${launcher}")
    set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "'${launcher}' --compile ${own}")
  endif()
  # Building this target makes CMake run again if it has to, and nothing else.
  add_custom_target(tandem-plan)
endfunction()

_tandem_add_variant_options()
if(IS_DIRECTORY "${_TANDEM_CPM_SEED}" AND NOT EXISTS "${CPM_SOURCE_CACHE}.seeded")
  file(COPY "${_TANDEM_CPM_SEED}/" DESTINATION "${CPM_SOURCE_CACHE}")
  file(TOUCH "${CPM_SOURCE_CACHE}.seeded")
endif()
foreach(fetched IN LISTS _TANDEM_FETCHED_CONTENT)
  string(REGEX REPLACE "=.*" "" fetched "${fetched}")
  variable_watch(FETCHCONTENT_SOURCE_DIR_${fetched} _tandem_share_content)
endforeach()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _tandem_finish_variant)
cmake_policy(POP)
