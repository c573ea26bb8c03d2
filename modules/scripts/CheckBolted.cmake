# Included when the optimised build of a BOLT variant is installed. Building it by hand after an edit would
# replace a BOLTed file with the linker's, which must not be shipped in its place. The driver lists each
# such file, and on the next line its own copy, in _TANDEM_BOLTED.

set(_tandem_intact FALSE)
if(EXISTS "${_TANDEM_BOLTED}")
  set(_tandem_intact TRUE)
  file(STRINGS "${_TANDEM_BOLTED}" _tandem_files ENCODING UTF-8)
  while(_tandem_files AND _tandem_intact)
    list(POP_FRONT _tandem_files _tandem_file _tandem_copy)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E compare_files "${_tandem_file}" "${_tandem_copy}"
                    RESULT_VARIABLE _tandem_differs)
    if(_tandem_differs)
      set(_tandem_intact FALSE)
    endif()
  endwhile()
endif()
if(NOT _tandem_intact)
  message(FATAL_ERROR "BOLT has not run since this folder was last linked; build the target "
                      "${_TANDEM_BOLT_VARIANT}-install of your own build folder first, and if that does not "
                      "last, install with cmake --install, which builds nothing")
endif()
# BOLT's files keep the times of the linked ones, so a time cannot show that an installed file is up to date.
set(ENV{CMAKE_INSTALL_ALWAYS} 1)
