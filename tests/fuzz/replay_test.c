/* The fuzz targets on their seeds, and on each input that once showed a fault. */
#include <glob.h>

#include "fuzz/fuzz.h"
#include "support/testing.h"

/* A seed that is refused would lead a fuzzer no further than the error. */
TEST(every_seed_is_accepted)
{
    int refused = 0;
    for (const fuzz_target *const *target = fuzz_targets; *target; target++) {
        fuzz_inputs seeds = fuzz_seeds(test_arena, *target);
        assert_true(seeds.count > 0);
        for (size_t i = 0; i < seeds.count; i++) {
            if (fuzz_run(*target, seeds.items[i], test_err) == BERGY_OK)
                continue;
            print_error("%s, seed %zu: %s\n", (*target)->name, i, test_err->message);
            refused++;
        }
    }
    assert_int_equal(refused, 0);
}

/* Each is a file, findings/TARGET/NAME, with how it must now be refused. */
static const struct {
    const fuzz_target *target;
    const char *name;
    bergy_status code;
    const char *fragment;
} FINDINGS[] = {
    {&fuzz_metadata, "last-column-id", BERGY_LIMIT, "used up its field ids"},
    {&fuzz_metadata, "last-partition-id", BERGY_LIMIT, "used up its partition field ids"},
    {&fuzz_s3, "negative-size", BERGY_IO, "broken listing"},
};

TEST(every_finding_is_refused)
{
    for (size_t i = 0; i < BERGY_COUNT(FINDINGS); i++) {
        const fuzz_target *target = FINDINGS[i].target;
        bergy_bytes input = test_read_file(bergy_text_format(
            test_arena, "tests/fuzz/findings/%s/%s", target->name, FINDINGS[i].name));
        assert_fails(fuzz_run(target, input, test_err), FINDINGS[i].code, FINDINGS[i].fragment);
    }

    glob_t files;
    assert_int_equal(glob("tests/fuzz/findings/*/*", 0, NULL, &files), 0);
    size_t count = files.gl_pathc;
    globfree(&files);
    assert_int_equal(count, BERGY_COUNT(FINDINGS));
}
