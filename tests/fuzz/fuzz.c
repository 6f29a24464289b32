#include "fuzz/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/sandbox.h"

const fuzz_target *const fuzz_targets[] = {
    &fuzz_avro, &fuzz_puffin, &fuzz_metadata, &fuzz_sql,    &fuzz_rest,
    &fuzz_s3,   &fuzz_token,  &fuzz_cron,     &fuzz_config, NULL,
};

bergy_status fuzz_run(const fuzz_target *target, bergy_bytes input, bergy_error *err)
{
    bergy_arena arena;
    bergy_arena_init(&arena);
    *err = (bergy_error){0};
    input.data = bergy_arena_copy(&arena, input.data, input.size);
    bergy_status status = target->run(&arena, input, err);
    assert(status == BERGY_OK || (status == err->code && err->message[0] != '\0'));
    fuzz_set_replies((bergy_bytes){0});
    bergy_arena_release(&arena);
    return status;
}

bergy_bytes fuzz_take_line(bergy_bytes *rest)
{
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    bergy_bytes line = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t taken = line.size + (end != NULL);
    *rest = (bergy_bytes){rest->data + taken, rest->size - taken};
    return line;
}

char *fuzz_take_text(bergy_arena *arena, bergy_bytes *rest)
{
    bergy_bytes line = fuzz_take_line(rest);
    return bergy_text_slice(arena, line.data, line.size);
}

bergy_status fuzz_take_json(bergy_json **out, bergy_arena *arena, bergy_bytes *rest,
                            bergy_error *err)
{
    return bergy_json_parse(out, arena, fuzz_take_line(rest), err);
}

void fuzz_require(bergy_status status, const bergy_error *err)
{
    if (status == BERGY_OK)
        return;
    fprintf(stderr, "unexpected error: %s\n", err->message);
    abort();
}

static void add_seeds(fuzz_inputs *out, const fuzz_target *target, bergy_buffer *paragraph)
{
    bergy_arena *arena = paragraph->arena;
    if (paragraph->size == 0)
        return;
    bergy_bytes text = bergy_bytes_copy(arena, bergy_buffer_bytes(paragraph));
    paragraph->size = 0;
    if (target->make_seeds)
        target->make_seeds(out, arena, text);
    else
        BERGY_PUSH(arena, out, text);
}

/* An indented line continues the one before it. */
static void add_line(bergy_buffer *paragraph, const char *line)
{
    size_t indent = strspn(line, " ");
    if (paragraph->size > 0)
        bergy_buffer_put(paragraph, indent > 0 ? ' ' : '\n');
    bergy_buffer_print(paragraph, line + indent);
}

fuzz_inputs fuzz_seeds(bergy_arena *arena, const fuzz_target *target)
{
    FILE *file = fopen(bergy_text_format(arena, "tests/fuzz/seeds/%s.txt", target->name), "r");
    assert(file);
    fuzz_inputs seeds = {0};
    bergy_buffer paragraph = {.arena = arena};
    for (char line[BUFSIZ]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        if (line[0] == '\0')
            add_seeds(&seeds, target, &paragraph);
        else if (!bergy_text_starts_with(line, "##"))
            add_line(&paragraph, line);
    }
    add_seeds(&seeds, target, &paragraph);
    fclose(file);
    return seeds;
}
