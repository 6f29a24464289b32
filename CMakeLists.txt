cmake_minimum_required(VERSION 3.20)
project(bergy VERSION 0.1.0 LANGUAGES C)

option(BERGY_WERROR "Treat warnings as errors" OFF)
option(BERGY_TESTS "Build the unit tests" ON)
set(BERGY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Optimized)
endif()
# Unlike CMake's Release, this keeps assertions: a broken invariant must not reach a table.
set(CMAKE_C_FLAGS_OPTIMIZED "-O2 -g")
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE BERGY_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wformat-security -Wno-missing-field-initializers)
if(BERGY_WERROR)
  add_compile_options(-Werror)
endif()
if(BERGY_SANITIZE)
  add_compile_options(-fsanitize=${BERGY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${BERGY_SANITIZE})
endif()

if(SKBUILD)
  # Under pip, name all the missing system packages at once, and install none.
  execute_process(COMMAND "${PROJECT_SOURCE_DIR}/scripts/install-packages"
                          --check build duckdb console COMMAND_ERROR_IS_FATAL ANY)
  # The wheel is stripped, so debugging information would only slow the build.
  add_compile_options(-g0)
endif()
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

# A static library of all the sources under the named folders of src/.
function(bergy_layers name)
  list(TRANSFORM ARGN REPLACE "(.+)" "src/\\1/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "src/cli/main\\.c$")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC include src)
endfunction()

bergy_layers(bergy_core base format storage table catalog)
target_link_libraries(bergy_core PUBLIC PkgConfig::CORE PkgConfig::NETWORK ${ROARING_LIBRARY}
                      lazy_curl lazy_pq Threads::Threads ${CMAKE_DL_LIBS} m)

bergy_layers(bergy_sql engine sql)
target_link_libraries(bergy_sql PUBLIC bergy_core lazy_duckdb)

bergy_layers(bergy_program server cli)
target_link_libraries(bergy_program PUBLIC bergy_sql PkgConfig::PROGRAM lazy_microhttpd)
bergy_embed(bergy_program bergy_demo_data "${PROJECT_SOURCE_DIR}/examples/penguins.csv")
include(cmake/Console.cmake)

add_executable(bergy src/cli/main.c)
target_link_libraries(bergy PRIVATE bergy_program)

include(cmake/Libraries.cmake)
if(SKBUILD OR BERGY_TESTS)
  include(cmake/Python.cmake)
endif()
include(cmake/Package.cmake)

if(BERGY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
