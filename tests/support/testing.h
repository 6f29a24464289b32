/* cmocka, and what every unit test needs beside it. */
#ifndef BERGY_TESTS_SUPPORT_TESTING_H
#define BERGY_TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/json.h"
#include "base/text.h"

/** Released after each test. */
extern bergy_arena *const test_arena;
/** Released after the last test. Exit handlers run too late to close DuckDB. */
extern bergy_arena *const test_program_arena;
/** The error to pass to a call inside assert_ok() or assert_fails(). */
extern bergy_error *const test_err;

/** `TEST(name) { ... }` defines a test. The program's main() runs them all, in order. */
#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        test_register(#name, name);                                \
    }                                                              \
    static void name(void)

#define assert_ok(call) ((call) == BERGY_OK ? (void)0 : test_unexpected_error(__FILE__, __LINE__))

/** The call fails with `code`, and a message that holds `fragment`. */
#define assert_fails(call, code, fragment) \
    test_check_failure(call, code, fragment, __FILE__, __LINE__)

/* cmocka's own does not tell static analysis that a failure ends the test. */
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : test_stop(__FILE__, __LINE__))

void test_register(const char *name, void (*run)(void));
_Noreturn void test_stop(const char *file, int line);
_Noreturn void test_unexpected_error(const char *file, int line);
void test_check_failure(bergy_status status, bergy_status code, const char *fragment,
                        const char *file, int line);

/** Parse JSON in which single quotes stand for double ones. */
bergy_json *test_json(const char *text);

/** The absolute path of a new folder, removed after the test. */
const char *test_folder(void);

bergy_bytes test_read_file(const char *path);
void test_write_file(const char *path, bergy_bytes contents);

/** The next number below `bound` of the sequence that `*seed` stands for. */
uint64_t test_random(uint64_t *seed, uint64_t bound);

#endif
