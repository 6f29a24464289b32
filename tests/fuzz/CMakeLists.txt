# The fuzz targets. fuzz_replay_test runs them in any build; bergy_fuzz needs clang: see `make fuzz`.

file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(fuzz_targets STATIC fuzz.c lake.c memory_io.c sandbox.c ${targets})
target_include_directories(fuzz_targets PUBLIC ..)
target_link_libraries(fuzz_targets PUBLIC bergy_program)
# sandbox.c replaces these.
foreach(name IN ITEMS bergy_http_send bergy_library_load bergy_engine_parse bergy_engine_execute
                      bergy_engine_restore realpath bergy_password_hash bergy_password_matches
                      bergy_jwt_is_signed_by)
  target_link_options(fuzz_targets INTERFACE LINKER:--wrap=${name})
endforeach()
target_link_libraries(fuzz_replay_test PRIVATE fuzz_targets)

add_executable(bergy_fuzz EXCLUDE_FROM_ALL main.c mutate.c)
target_link_libraries(bergy_fuzz PRIVATE fuzz_targets)
target_link_options(bergy_fuzz PRIVATE -fsanitize=fuzzer)
