#include "table/merge.h"

#include <openssl/sha.h>
#include <string.h>

#include "format/table_change.h"
#include "table/merge/state.h"

#define COPY_PREFIX "merged-"

enum {
    PREFIX_SIZE = sizeof COPY_PREFIX - 1,
    DIGEST_DIGITS = 32,
};

const char *bergy_merge_identity(bergy_arena *arena, const char *path)
{
    static const char digits[] = "0123456789abcdef";
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    if (bergy_text_starts_with(name, COPY_PREFIX) &&
        strspn(name + PREFIX_SIZE, digits) == DIGEST_DIGITS && strstr(name, ".copy."))
        return bergy_text_slice(arena, name, PREFIX_SIZE + DIGEST_DIGITS);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char text[DIGEST_DIGITS + 1] = "";
    SHA256((const unsigned char *)path, strlen(path), digest);
    for (size_t i = 0; i < DIGEST_DIGITS; i++)
        text[i] = digits[i % 2 ? digest[i / 2] & 0xf : digest[i / 2] >> 4];
    return bergy_text_format(arena, COPY_PREFIX "%s", text);
}

bergy_status bergy_merge_step(bergy_table_merge *merge, bergy_change change, bergy_error *err)
{
    const bergy_metadata *next;
    bergy_status status = bergy_metadata_apply(&next, merge->arena, merge->merged, &change, err);
    if (status == BERGY_INVALID)
        return bergy_fail(err, BERGY_CONFLICT, "the two sides' changes do not fit together: %s",
                          err->message);
    BERGY_TRY(status);
    if (next != merge->merged)
        BERGY_PUSH(merge->arena, &merge->changes, change);
    merge->merged = next;
    return BERGY_OK;
}

static bergy_status plan(bergy_table_merge *merge, bool may_fast_forward, bergy_error *err)
{
    bool has_rows = false;
    merge->merged = merge->sides.target;
    BERGY_TRY(bergy_merge_definition(merge, err));
    if (may_fast_forward)
        BERGY_TRY(bergy_merge_fast_forward(&has_rows, merge, err));
    BERGY_TRY(bergy_merge_refs(merge, err));
    return has_rows ? BERGY_OK : bergy_merge_plan_rows(merge, err);
}

bergy_status bergy_table_merge_plan(bergy_table_merge **out, bergy_arena *arena, bergy_io *io,
                                    bergy_merge_engine *engine, bergy_table_sides sides,
                                    bergy_error *err)
{
    bergy_table_merge *merge = BERGY_NEW(arena, bergy_table_merge);
    *merge = (bergy_table_merge){arena, io, engine, sides};
    *out = NULL;
    BERGY_TRY(plan(merge, true, err));
    *out = merge;
    return BERGY_OK;
}

bool bergy_table_merge_is_empty(const bergy_table_merge *merge)
{
    return merge->changes.count == 0 && merge->files.count == 0;
}

bergy_status bergy_table_merge_write(bergy_change_list *out, bergy_table_merge *merge,
                                     bergy_error *err)
{
    if (merge->files.count > 0)
        BERGY_TRY(bergy_merge_write_rows(merge, err));
    *out = merge->changes;
    return BERGY_OK;
}

bergy_status bergy_table_merge_differs(bool *out, bergy_io *io, bergy_merge_engine *engine,
                                       const bergy_metadata *base, const bergy_metadata *side,
                                       bergy_error *err)
{
    bergy_arena scratch;
    bergy_arena_init(&scratch);
    bergy_table_merge merge = {&scratch, io, engine, {base, side, base}};
    bergy_status status = plan(&merge, false, err);
    *out = status != BERGY_OK || !bergy_table_merge_is_empty(&merge);
    bergy_arena_release(&scratch);
    return status == BERGY_CONFLICT ? BERGY_OK : status;
}
