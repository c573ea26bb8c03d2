# The manual, shell completion, and the .deb and .tar.gz that `cpack` makes.
include(GNUInstallDirs)

install(DIRECTORY docs/ DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tandem")

# Installs what `tandem manual <kind>` prints. It runs at install time, so that building the driver is enough.
function(_tandem_install_manual kind path)
  set(code [[
    set(manual "@path@")
    cmake_path(ABSOLUTE_PATH manual BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}/")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${manual}")
    string(PREPEND manual "$ENV{DESTDIR}")
    message(STATUS "Installing: ${manual}")
    execute_process(COMMAND @CMAKE_CROSSCOMPILING_EMULATOR@ "$<TARGET_FILE:tandem>" manual @kind@
                    OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE "${manual}" "${text}")
    file(CHMOD "${manual}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  ]])
  string(CONFIGURE "${code}" code @ONLY)
  install(CODE "${code}")
endfunction()

if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  _tandem_install_manual(man "${CMAKE_INSTALL_MANDIR}/man1/tandem.1")
  _tandem_install_manual(bash "${CMAKE_INSTALL_DATADIR}/bash-completion/completions/tandem")
  _tandem_install_manual(zsh "${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions/_tandem")
  _tandem_install_manual(fish "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/tandem.fish")
endif()

# The archive cannot depend on other packages, so it carries the shared libraries that a machine may lack.
# PackageOptions.cmake adds this component to it; no other installation has them.
foreach(library IN ITEMS fmt::fmt pugixml::shared pugixml::pugixml)
  if(TARGET ${library})
    get_target_property(library_type ${library} TYPE)
    if(library_type STREQUAL "SHARED_LIBRARY")
      install(IMPORTED_RUNTIME_ARTIFACTS ${library} LIBRARY DESTINATION lib/tandem COMPONENT libraries
                                                            EXCLUDE_FROM_ALL)
    endif()
  endif()
endforeach()
foreach(library IN ITEMS capstone fmt pugixml)
  install(FILES /usr/share/doc/lib${library}-dev/copyright DESTINATION lib/tandem RENAME ${library}.copyright
          COMPONENT libraries EXCLUDE_FROM_ALL OPTIONAL)
endforeach()
if(NOT TANDEM_STATIC AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set_property(TARGET tandem APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/tandem")
endif()

set(CPACK_GENERATOR TGZ)
find_program(TANDEM_SHLIBDEPS dpkg-shlibdeps)
mark_as_advanced(TANDEM_SHLIBDEPS)
if(TANDEM_SHLIBDEPS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME tandem)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_PACKAGE_CONTACT "The Tandem authors" CACHE STRING "The maintainer that packages name")
set(CPACK_PACKAGE_FILE_NAME "tandem-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
string(TOLOWER "${CPACK_PACKAGE_FILE_NAME}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DESCRIPTION "Tandem builds the old version of a project, measures old and new side by side
until the answer is certain, and fails CTest only for a real regression.")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/PackageOptions.cmake")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/build/")
# Stripping would break the signature that macOS asks of every program.
if(NOT APPLE)
  set(CPACK_STRIP_FILES ON)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.22), git")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "valgrind, llvm, openssh-client, adb")
include(CPack)
