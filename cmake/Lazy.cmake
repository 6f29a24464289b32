# Makes `lazy_NAME`, which stands in for the imported TARGET, and loads FILE only on first use.
#
# It shadows HEADER with one that declares `bergy_library_NAME` (src/base/library.h), and turns each
# function into a call through that. The functions are the first group of PATTERN, in HEADER and in
# the headers that follow ALSO.
function(bergy_lazy name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;FILE;HEADER;PATTERN" "ALSO")
  get_target_property(includes ${arg_TARGET} INTERFACE_INCLUDE_DIRECTORIES)
  if(NOT includes)
    set(includes "")
  endif()

  set(functions "")
  foreach(header IN LISTS arg_HEADER arg_ALSO)
    string(MAKE_C_IDENTIFIER "LAZY_${header}" path)
    find_file(${path} ${header} HINTS ${includes} REQUIRED)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${${path}}")
    file(READ "${${path}}" text)
    string(REGEX MATCHALL "${arg_PATTERN}" matches "${text}")
    list(TRANSFORM matches REPLACE "${arg_PATTERN}" "\\1")
    list(APPEND functions ${matches})
  endforeach()
  list(REMOVE_DUPLICATES functions)

  set(library bergy_library_${name})
  set(count 0)
  set(names "")
  set(macros "")
  foreach(each IN LISTS functions)
    string(APPEND names "    \"${each}\",\n")
    string(APPEND macros "#undef ${each}\n#define ${each} "
           "((__typeof__(&${each}))bergy_library_function(&${library}, ${count}))\n")
    math(EXPR count "${count} + 1")
  endforeach()

  set(folder "${PROJECT_BINARY_DIR}/lazy/${name}")
  add_library(lazy_${name} STATIC "${folder}/library.c")
  target_include_directories(lazy_${name} PRIVATE include src)
  target_include_directories(lazy_${name} SYSTEM INTERFACE "${folder}" ${includes})
  # Sanitizers misjudge the thread-local storage of libraries that arrive late.
  if(BERGY_SANITIZE)
    set(macros "")
    target_link_libraries(lazy_${name} INTERFACE ${arg_TARGET})
  endif()

  file(CONFIGURE OUTPUT "${folder}/${arg_HEADER}" CONTENT "#pragma once
#include_next <${arg_HEADER}>
#include \"base/library.h\"
extern bergy_library ${library};
${macros}")
  file(CONFIGURE OUTPUT "${folder}/library.c" CONTENT "#include \"base/library.h\"
static const char *const names[] = {
${names}};
static void *functions[${count}];
bergy_library ${library} = {\"${arg_FILE}\", ${count}, names, functions};
")
endfunction()
