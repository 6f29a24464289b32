/*
 * libFuzzer's entry points. BERGY_FUZZ_TARGET names the target, and its seeds are first written
 * into the folder BERGY_FUZZ_SEEDS, if that is set.
 */
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "fuzz/mutate.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);

static const fuzz_target *target;

static void write_seeds(const char *folder)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    fuzz_inputs seeds = fuzz_seeds(&arena, target);
    for (size_t i = 0; i < seeds.count; i++) {
        FILE *file = fopen(bergy_text_format(&arena, "%s/seed-%zu", folder, i), "wb");
        assert(file);
        fwrite(seeds.items[i].data, 1, seeds.items[i].size, file);
        fclose(file);
    }
    bergy_arena_release(&arena);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for (size_t i = 0; fuzz_targets[i]; i++) {
        if (bergy_text_equal(fuzz_targets[i]->name, getenv("BERGY_FUZZ_TARGET")))
            target = fuzz_targets[i];
    }
    if (!target) {
        fputs("BERGY_FUZZ_TARGET must name a file of tests/fuzz/targets\n", stderr);
        exit(2);
    }
    const char *folder = getenv("BERGY_FUZZ_SEEDS");
    if (folder)
        write_seeds(folder);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bergy_error err;
    fuzz_run(target, (bergy_bytes){data, size}, &err);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t size_max, unsigned seed)
{
    return fuzz_mutate(data, size, size_max, seed, LLVMFuzzerMutate);
}
