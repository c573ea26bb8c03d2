# Boost's JSON, Process, Math and Regex are used header-only, so the driver links no Boost library.
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Not every package of Capstone has CMake files. Its archive is preferred, so that the driver stays portable.
find_path(TANDEM_CAPSTONE_INCLUDE_DIR capstone/capstone.h REQUIRED)
find_library(TANDEM_CAPSTONE_LIBRARY NAMES libcapstone.a capstone REQUIRED)
add_library(capstone UNKNOWN IMPORTED)
set_target_properties(capstone PROPERTIES IMPORTED_LOCATION "${TANDEM_CAPSTONE_LIBRARY}"
                                          INTERFACE_INCLUDE_DIRECTORIES "${TANDEM_CAPSTONE_INCLUDE_DIR}")
