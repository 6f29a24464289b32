# Builds a file into a target, as `const unsigned char SYMBOL[]` and `const size_t SYMBOL_size`.
function(bergy_embed target symbol path)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  set(source "${PROJECT_BINARY_DIR}/embedded/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <stddef.h>
const unsigned char ${symbol}[] = {${bytes}};
const size_t ${symbol}_size = sizeof ${symbol};
")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
