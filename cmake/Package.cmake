# The manual page, the manual and the shells' completions: the target `bergy_reference`, and the
# component `reference`, which is installed only by name. packaging/build makes the packages.

add_executable(bergy_commands EXCLUDE_FROM_ALL packaging/reference/commands.c)
target_link_libraries(bergy_commands PRIVATE bergy_program)

set(reference "${PROJECT_BINARY_DIR}/reference")
set(sources "${PROJECT_SOURCE_DIR}/packaging/reference")
set(outputs bergy.1 bergy.bash _bergy bergy.fish)
list(TRANSFORM outputs REPLACE "(.+)" "${sources}/\\1.in" OUTPUT_VARIABLE templates)
list(TRANSFORM outputs PREPEND "${reference}/")
add_custom_command(
  OUTPUT ${outputs}
  COMMAND python3 "${sources}/generate.py" $<TARGET_FILE:bergy_commands> "${reference}"
  DEPENDS bergy_commands "${sources}/generate.py" ${templates}
  COMMENT "Writing the manual page and the completions"
  VERBATIM)
add_custom_target(bergy_reference DEPENDS ${outputs})

set(component COMPONENT reference EXCLUDE_FROM_ALL)
set(share ${CMAKE_INSTALL_DATADIR})
install(FILES "${reference}/bergy.1" DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 ${component})
install(FILES "${reference}/bergy.bash" DESTINATION ${share}/bash-completion/completions
        RENAME bergy ${component})
install(FILES "${reference}/_bergy" DESTINATION ${share}/zsh/site-functions ${component})
install(FILES "${reference}/bergy.fish" DESTINATION ${share}/fish/vendor_completions.d ${component})
install(FILES README.md TYPE DOC ${component})
install(DIRECTORY docs TYPE DOC ${component})
