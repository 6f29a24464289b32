#include "format/roaring_check.h"

#include "base/byte_order.h"

/* From the Roaring format specification. */
enum {
    COOKIE_WITHOUT_RUNS = 12346,
    COOKIE_WITH_RUNS = 12347,
    /* With runs, fewer containers than this have no offsets. */
    OFFSETS_FROM = 4,
    CONTAINER_SPAN = 1 << 16,
    ARRAY_CARDINALITY_MAX = 4096,
};

typedef struct reader {
    bergy_bytes bytes;
    size_t at;
    bergy_error *err;
} reader;

typedef struct header {
    size_t count;
    const uint8_t *run_flags; /* NULL if no container holds runs. */
    const uint8_t *descriptions;
    const uint8_t *offsets; /* NULL if absent. */
} header;

static bergy_status take(const uint8_t **out, reader *in, size_t size)
{
    if (size > in->bytes.size - in->at)
        return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap is cut short");
    *out = in->bytes.data + in->at;
    in->at += size;
    return BERGY_OK;
}

static size_t short_at(const uint8_t *shorts, size_t index)
{
    return bergy_load_little(shorts + 2 * index, 2);
}

static bergy_status read_header(header *out, reader *in)
{
    const uint8_t *word;
    BERGY_TRY(take(&word, in, 4));
    *out = (header){0};
    if (short_at(word, 0) == COOKIE_WITH_RUNS) {
        out->count = short_at(word, 1) + 1;
        BERGY_TRY(take(&out->run_flags, in, (out->count + 7) / 8));
    } else if (bergy_load_little(word, 4) == COOKIE_WITHOUT_RUNS) {
        BERGY_TRY(take(&word, in, 4));
        out->count = bergy_load_little(word, 4);
    } else {
        return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap lacks Roaring's cookie");
    }
    if (out->count > CONTAINER_SPAN)
        return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap claims %zu containers", out->count);
    BERGY_TRY(take(&out->descriptions, in, 4 * out->count));
    if (!out->run_flags || out->count >= OFFSETS_FROM)
        return take(&out->offsets, in, 4 * out->count);
    return BERGY_OK;
}

static bergy_status count_runs(size_t *cardinality, reader *in)
{
    const uint8_t *runs;
    BERGY_TRY(take(&runs, in, 2));
    size_t count = short_at(runs, 0);
    BERGY_TRY(take(&runs, in, 4 * count));
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        size_t start = short_at(runs, 2 * i);
        size_t length = short_at(runs, 2 * i + 1) + 1;
        if (start < end || start + length > CONTAINER_SPAN)
            return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap's runs overlap or overflow");
        end = start + length;
        *cardinality += length;
    }
    return BERGY_OK;
}

static bergy_status count_bits(size_t *cardinality, reader *in)
{
    const uint8_t *words;
    BERGY_TRY(take(&words, in, CONTAINER_SPAN / 8));
    for (size_t at = 0; at < CONTAINER_SPAN / 8; at += 8)
        *cardinality += (size_t)__builtin_popcountll(bergy_load_little(words + at, 8));
    return BERGY_OK;
}

static bergy_status check_array(reader *in, size_t cardinality)
{
    const uint8_t *values;
    BERGY_TRY(take(&values, in, 2 * cardinality));
    for (size_t i = 1; i < cardinality; i++) {
        if (short_at(values, i) <= short_at(values, i - 1))
            return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap's values are out of order");
    }
    return BERGY_OK;
}

static bergy_status check_container(reader *in, const header *head, size_t index)
{
    const uint8_t *descriptions = head->descriptions;
    if (index > 0 && short_at(descriptions, 2 * index) <= short_at(descriptions, 2 * index - 2))
        return bergy_fail(in->err, BERGY_CORRUPT, "the bitmap's containers are out of order");
    if (head->offsets && bergy_load_little(head->offsets + 4 * index, 4) != in->at)
        return bergy_fail(in->err, BERGY_CORRUPT, "a container of the bitmap has a wrong offset");

    size_t stated = short_at(descriptions, 2 * index + 1) + 1;
    bool has_runs = head->run_flags && (head->run_flags[index / 8] >> (index % 8) & 1);
    if (!has_runs && stated <= ARRAY_CARDINALITY_MAX)
        return check_array(in, stated);
    size_t found = 0;
    BERGY_TRY(has_runs ? count_runs(&found, in) : count_bits(&found, in));
    if (found != stated)
        return bergy_fail(in->err, BERGY_CORRUPT,
                          "a container of the bitmap holds %zu values, but claims %zu", found,
                          stated);
    return BERGY_OK;
}

bergy_status bergy_roaring_check(size_t *size, bergy_bytes bytes, bergy_error *err)
{
    reader in = {bytes, 0, err};
    header head;
    BERGY_TRY(read_header(&head, &in));
    for (size_t i = 0; i < head.count; i++)
        BERGY_TRY(check_container(&in, &head, i));
    *size = in.at;
    return BERGY_OK;
}
