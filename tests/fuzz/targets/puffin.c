/*
 * Puffin files and deletion vectors. The first line is a footer, and the rest the blobs: the target
 * frames them, and mends each vector's checksum. After an empty line, the rest is a whole file.
 */
#include "format/puffin.h"

#include <stdlib.h>

#include "base/byte_order.h"
#include "fuzz/fuzz.h"

enum {
    WORD_SIZE = 4,
    FRAME_SIZE = 2 * WORD_SIZE,
    POSITIONS_READ = 64,
};

static bergy_bytes frame(bergy_arena *arena, bergy_bytes footer, bergy_bytes blobs)
{
    uint8_t size_and_flags[FRAME_SIZE] = {0};
    bergy_store_little(size_and_flags, WORD_SIZE, footer.size);
    bergy_buffer file = {.arena = arena};
    bergy_buffer_print(&file, "PFA1");
    bergy_buffer_append(&file, blobs.data, blobs.size);
    bergy_buffer_print(&file, "PFA1");
    bergy_buffer_append(&file, footer.data, footer.size);
    bergy_buffer_append(&file, size_and_flags, sizeof size_and_flags);
    bergy_buffer_print(&file, "PFA1");
    return (bergy_bytes){bergy_arena_copy(arena, file.data, file.size), file.size};
}

static bergy_bytes mended(bergy_arena *arena, bergy_bytes vector)
{
    uint8_t *copy = bergy_arena_copy(arena, vector.data, vector.size);
    if (vector.size >= FRAME_SIZE) {
        bergy_bytes body = {copy + WORD_SIZE, vector.size - FRAME_SIZE};
        bergy_store_big(copy, WORD_SIZE, body.size);
        bergy_store_big(copy + WORD_SIZE + body.size, WORD_SIZE, bergy_crc32(body));
    }
    return (bergy_bytes){copy, vector.size};
}

/* CRoaring trusts what it is given, so a bitmap that we accept must be consistent. */
static void check_bitmap(bergy_arena *arena, const bergy_bitmap *bitmap)
{
    int64_t positions[POSITIONS_READ];
    size_t count = bergy_bitmap_read(positions, POSITIONS_READ, bitmap, 0);
    int64_t cardinality = bergy_bitmap_cardinality(bitmap);
    assert((int64_t)count == (cardinality < POSITIONS_READ ? cardinality : POSITIONS_READ));
    for (size_t i = 0; i < count; i++) {
        assert(i == 0 || positions[i] > positions[i - 1]);
        assert(positions[i] <= bergy_bitmap_maximum(bitmap));
        assert(bergy_bitmap_contains(bitmap, positions[i]));
    }

    bergy_buffer encoded = {.arena = arena};
    bergy_bitmap *again;
    bergy_error err;
    bergy_bitmap_encode(&encoded, bitmap);
    fuzz_require(bergy_bitmap_decode(&again, arena, bergy_buffer_bytes(&encoded), &err), &err);
    bergy_bitmap_union(again, bitmap);
    assert(bergy_bitmap_cardinality(again) == cardinality);
    bergy_bitmap_difference(again, bitmap);
    assert(bergy_bitmap_cardinality(again) == 0);
}

static bergy_status read_blob(bergy_arena *arena, const bergy_blob *blob, bergy_bytes file,
                              bool mends, bergy_error *err)
{
    assert(blob->offset >= 0 && blob->length <= (int64_t)file.size - blob->offset);
    bergy_bytes contents = {file.data + blob->offset, (size_t)blob->length};
    BERGY_TRY(bergy_blob_decode(&contents, arena, blob, contents, err));
    if (!bergy_text_equal(blob->type, BERGY_BLOB_DELETION_VECTOR))
        return BERGY_OK;
    bergy_bitmap *bitmap;
    BERGY_TRY(bergy_bitmap_decode_vector(&bitmap, arena, mends ? mended(arena, contents) : contents,
                                         err));
    check_bitmap(arena, bitmap);
    return BERGY_OK;
}

static bergy_status run(bergy_arena *arena, bergy_bytes input, bergy_error *err)
{
    bergy_bytes payload = fuzz_take_line(&input);
    bergy_bytes file = payload.size > 0 ? frame(arena, payload, input) : input;
    bergy_puffin_footer footer;
    BERGY_TRY(bergy_puffin_footer_decode(&footer, arena, file, (int64_t)file.size, err));
    for (size_t i = 0; i < footer.blob_count; i++)
        BERGY_TRY(read_blob(arena, &footer.blobs[i], file, payload.size > 0, err));
    return BERGY_OK;
}

/* Each line of the paragraph is a first position, a count and a step. */
static bergy_bitmap *positions_of(bergy_arena *arena, bergy_bytes paragraph)
{
    bergy_bitmap *bitmap = bergy_bitmap_new(arena);
    while (paragraph.size > 0) {
        char *next = fuzz_take_text(arena, &paragraph);
        int64_t first = strtoll(next, &next, 10);
        int64_t count = strtoll(next, &next, 10);
        int64_t step = strtoll(next, &next, 10);
        for (int64_t i = 0; i < count; i++)
            bergy_bitmap_add(bitmap, first + i * step);
    }
    return bitmap;
}

static void make_seeds(fuzz_inputs *out, bergy_arena *arena, bergy_bytes paragraph)
{
    bergy_error err;
    bergy_blob vector;
    bergy_blob other = {.type = "apache-datasketches-theta-v1"};
    bergy_bytes file;
    bergy_puffin_writer *writer = bergy_puffin_writer_new(arena);
    bergy_puffin_add(writer, &other, BERGY_CODEC_ZSTD, paragraph);
    fuzz_require(
        bergy_puffin_add_vector(&vector, writer, "f", positions_of(arena, paragraph), &err), &err);
    fuzz_require(bergy_puffin_finish(&file, writer, &err), &err);

    bergy_buffer whole = {.arena = arena};
    bergy_buffer_put(&whole, '\n');
    bergy_buffer_append(&whole, file.data, file.size);
    BERGY_PUSH(arena, out, bergy_buffer_bytes(&whole));

    size_t blobs_end = (size_t)(vector.offset + vector.length);
    size_t payload_size = file.size - blobs_end - WORD_SIZE - BERGY_PUFFIN_TRAILER_SIZE;
    bergy_buffer parts = {.arena = arena};
    bergy_buffer_append(&parts, file.data + blobs_end + WORD_SIZE, payload_size);
    bergy_buffer_put(&parts, '\n');
    bergy_buffer_append(&parts, file.data + WORD_SIZE, blobs_end - WORD_SIZE);
    BERGY_PUSH(arena, out, bergy_buffer_bytes(&parts));
}

const fuzz_target fuzz_puffin = {"puffin", run, make_seeds};
