# Each tests/LAYER/NAME_test.c is one cmocka program, LAYER_NAME_test.

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC bergy_program PkgConfig::CMOCKA)

# For a program so long that its tests should start first, and run beside each other.
function(add_each_test program source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} lines REGEX "^TEST\\(")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^TEST\\((.*)\\)$" "\\1" test "${line}")
    add_test(NAME ${program}.${test} COMMAND ${program} ${test}
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${program}.${test} PROPERTIES COST 1000 TIMEOUT 1200)
  endforeach()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "\\.c$" "" name "${source}")
  string(REPLACE "/" "_" name "${name}")
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  if(name STREQUAL "sql_fault_test")
    add_each_test(${name} ${source})
    continue()
  endif()
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  if(source MATCHES "^corpus/")
    set_tests_properties(${name} PROPERTIES LABELS corpus)
  endif()
endforeach()

# The interop tests compile this themselves, without sanitizers. The target is for clang-tidy.
add_library(loopback OBJECT EXCLUDE_FROM_ALL interop/harness/loopback.c)
# The same goes for the compatibility tests and this.
add_library(world OBJECT EXCLUDE_FROM_ALL compatibility/world.c)

add_subdirectory(fuzz)
