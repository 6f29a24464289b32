/* Mutation that knows JSON, since nearly every change to its bytes is only a syntax error. */
#ifndef BERGY_TESTS_FUZZ_MUTATE_H
#define BERGY_TESTS_FUZZ_MUTATE_H

#include <stddef.h>
#include <stdint.h>

/** Changes `data` in place, and gives its new size. */
typedef size_t fuzz_byte_mutator(uint8_t *data, size_t size, size_t size_max);

/** Change one value in a line of `data` that is JSON, or else leave it to `mutate_bytes`. */
size_t fuzz_mutate(uint8_t *data, size_t size, size_t size_max, unsigned seed,
                   fuzz_byte_mutator *mutate_bytes);

#endif
