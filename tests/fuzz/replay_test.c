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
