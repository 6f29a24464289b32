# Bundles the web console, and builds it into bergy_program.
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/console/src/*")
set(console_folder "${PROJECT_BINARY_DIR}/console")
add_custom_command(
  OUTPUT "${console_folder}/files.c"
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/build-console" "${console_folder}"
  DEPENDS ${console_sources} console/index.html console/icon.svg console/package-lock.json
          console/tsconfig.json scripts/build-console
  COMMENT "Bundling the console"
  VERBATIM)
target_sources(bergy_program PRIVATE "${console_folder}/files.c")
