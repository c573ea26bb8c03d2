# Boost's JSON, Process, Math and Regex are used header-only, so the driver links no Boost library.
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(Threads REQUIRED)
