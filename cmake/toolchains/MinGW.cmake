# Builds for Windows with conda-forge's MinGW, and runs the programs under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
find_program(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++ REQUIRED)
find_program(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# LLVM's tools archive and link in seconds what takes MinGW's own minutes.
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
find_program(TANDEM_LLD ld.lld REQUIRED)
cmake_path(GET TANDEM_LLD PARENT_PATH lld_folder)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -B${lld_folder}")
