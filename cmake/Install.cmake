include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The package has no library, so it serves projects of any architecture, cross-compiled ones too.
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/Tandem")
configure_package_config_file(cmake/TandemConfig.cmake.in package/TandemConfig.cmake
                              INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_BINDIR
                              NO_CHECK_REQUIRED_COMPONENTS_MACRO NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/TandemConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)

install(TARGETS tandem)
install(DIRECTORY modules/ "${PROJECT_BINARY_DIR}/package/" DESTINATION "${package_dir}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tandem")
