cmake_minimum_required(VERSION 3.18)
project(vblank VERSION 0.1.0 LANGUAGES C)

option(VBLANK_TESTS "Build the tests and their ROMs" OFF)
option(VBLANK_BENCH "Build the libretro host of the benchmark" OFF)
option(VBLANK_WERROR "Treat warnings as errors" OFF)
option(VBLANK_WITHOUT_PROBE "Compile the debugger's hooks away, to measure their cost" OFF)
set(VBLANK_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Assertions guard against our own bugs and stay on in every build.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
add_compile_definitions(_XOPEN_SOURCE=700 _DEFAULT_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
if(VBLANK_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=${VBLANK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(VBLANK_SANITIZED)
    add_link_options(-fsanitize=${VBLANK_SANITIZE})
else()
    add_compile_options(-O3 -g1)
endif()
if(VBLANK_WERROR)
    add_compile_options(-Werror)
endif()
if(VBLANK_WITHOUT_PROBE)
    add_compile_definitions(VBLANK_WITHOUT_PROBE)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET jansson libpng libjpeg libarchive nettle zlib libzstd libxxhash speexdsp
                  libspectrum)
find_library(CIVETWEB_LIBRARY civetweb REQUIRED) # it has no pkg-config file
find_path(CIVETWEB_HEADERS civetweb.h REQUIRED)
pkg_check_modules(LIBELF IMPORTED_TARGET libelf)
find_library(ICONV_LIBRARY iconv) # part of the C library on Linux

include(cmake/roms.cmake)
include(cmake/embed_files.cmake)
include(cmake/lua.cmake)
embed_files(builtin_sheets guides/systems/*.md)
embed_files(builtin_prompts guides/prompts/*.md)
embed_files(builtin_web web/*)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(FILTER sources EXCLUDE REGEX "/src/cli/")
add_library(vblank_library STATIC ${sources} ${BUILTIN_ROMS_SOURCE} ${EMBEDDED_SOURCES})
target_include_directories(vblank_library PUBLIC src)
target_compile_definitions(vblank_library PUBLIC VBLANK_VERSION="${PROJECT_VERSION}")
target_link_libraries(vblank_library PUBLIC PkgConfig::LIBRARIES PkgConfig::LUA Threads::Threads ${CMAKE_DL_LIBS} m)
target_include_directories(vblank_library SYSTEM PRIVATE ${CIVETWEB_HEADERS})
target_link_libraries(vblank_library PUBLIC ${CIVETWEB_LIBRARY})
if(LIBELF_FOUND)
    target_link_libraries(vblank_library PUBLIC PkgConfig::LIBELF)
    set_source_files_properties(src/debug/symbol_elf.c PROPERTIES COMPILE_DEFINITIONS VBLANK_HAS_LIBELF)
endif()
if(ICONV_LIBRARY)
    target_link_libraries(vblank_library PUBLIC ${ICONV_LIBRARY})
endif()

# The RSP shuffles bytes in nearly every vector instruction, which x86 can do since SSSE3 (2006). SIMDe serves the rest.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
    set_source_files_properties(src/cpu/rsp/rsp_vector.c src/cpu/rsp/rsp_transfers.c PROPERTIES COMPILE_OPTIONS -mssse3)
endif()
# GCC's manual advises this for computed gotos, whose jumps these passes would merge again.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    set_source_files_properties(src/cpu/6502/sprint.c PROPERTIES COMPILE_OPTIONS "-fno-gcse;-fno-crossjumping")
endif()

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(vblank ${cli_sources})
target_link_libraries(vblank PRIVATE vblank_library)

include(cmake/install.cmake)

if(VBLANK_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(VBLANK_BENCH)
    add_executable(libretro_host bench/libretro_host.c)
    target_link_libraries(libretro_host PRIVATE ${CMAKE_DL_LIBS})
endif()
