#include "support/testing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEST_COUNT_MAX = 512
};

static bergy_arena arena;
static bergy_arena program_arena;
static bergy_error error;
bergy_arena *const test_arena = &arena;
bergy_arena *const test_program_arena = &program_arena;
bergy_error *const test_err = &error;

static struct CMUnitTest tests[TEST_COUNT_MAX];
static void (*bodies[TEST_COUNT_MAX])(void);
static size_t test_count;

static void run_body(void **state)
{
    (*(void (**)(void)) * state)();
}

static int release_arena(void **state)
{
    (void)state;
    bergy_arena_release(&arena);
    return 0;
}

void test_register(const char *name, void (*run)(void))
{
    assert(test_count < TEST_COUNT_MAX);
    bodies[test_count] = run;
    tests[test_count] =
        (struct CMUnitTest){name, run_body, NULL, release_arena, &bodies[test_count]};
    test_count++;
}

void test_stop(const char *file, int line)
{
    _fail(file, line);
    abort();
}

void test_unexpected_error(const char *file, int line)
{
    print_error("unexpected error %d: %s\n", error.code, error.message);
    test_stop(file, line);
}

void test_check_failure(bergy_status status, bergy_status code, const char *fragment,
                        const char *file, int line)
{
    if (status == code && status != BERGY_OK && strstr(error.message, fragment))
        return;
    print_error("expected error %d with \"%s\", got %d: %s\n", code, fragment, status,
                status == BERGY_OK ? "success" : error.message);
    test_stop(file, line);
}

bergy_json *test_json(const char *text)
{
    char *copy = bergy_text_copy(&arena, text);
    for (char *quote = copy; (quote = strchr(quote, '\'')) != NULL;)
        *quote = '"';
    bergy_json *value;
    assert_ok(bergy_json_parse(&value, &arena, bergy_bytes_of(copy), &error));
    return value;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *test_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = bergy_text_format(&arena, "%s/bergy-test-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(path));
    bergy_arena_defer(&arena, remove_folder, path);
    return path;
}

bergy_bytes test_read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    bergy_buffer contents = {.arena = &arena};
    while (!feof(file) && !ferror(file))
        contents.size += fread(bergy_buffer_reserve(&contents, BUFSIZ), 1, BUFSIZ, file);
    assert_false(ferror(file));
    fclose(file);
    bergy_buffer_text(&contents);
    return bergy_buffer_bytes(&contents);
}

void test_write_file(const char *path, bergy_bytes contents)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    if (contents.size > 0)
        assert_int_equal(fwrite(contents.data, 1, contents.size, file), contents.size);
    assert_int_equal(fclose(file), 0);
}

/* SplitMix64. */
uint64_t test_random(uint64_t *seed, uint64_t bound)
{
    *seed += 0x9E3779B97F4A7C15U;
    uint64_t bits = *seed;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (bits ^ bits >> 31) % bound;
}

/* An argument picks tests by name, and may hold wildcards. */
int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL);
    bergy_arena_release(&program_arena);
    return test_count == 0 || failures != 0;
}
