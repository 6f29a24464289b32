/*
 * Puffin files: blobs, and a footer that describes them.
 *
 * A scan needs none of this: a manifest entry locates its deletion vector, which bitmap.h decodes.
 */
#ifndef BERGY_FORMAT_PUFFIN_H
#define BERGY_FORMAT_PUFFIN_H

#include "base/compress.h"
#include "base/json.h"
#include "format/bitmap.h"

#define BERGY_BLOB_DELETION_VECTOR "deletion-vector-v1"

enum {
    /* The end of a file, which says how long its footer is. */
    BERGY_PUFFIN_TRAILER_SIZE = 12,
    BERGY_PUFFIN_FOOTER_SIZE_MAX = 256 << 20,
    /* Of a compressed blob, once expanded. */
    BERGY_PUFFIN_BLOB_SIZE_MAX = 1 << 30,
};

typedef struct bergy_blob {
    const char *type;
    const int32_t *fields;
    size_t field_count;
    int64_t snapshot_id;
    int64_t sequence_number;
    int64_t offset;
    int64_t length;                /* As stored. */
    const char *compression_codec; /* NULL for none. */
    const bergy_json *properties;  /* NULL for none. */
} bergy_blob;

typedef struct bergy_puffin_footer {
    const bergy_blob *blobs;
    size_t blob_count;
    const bergy_json *properties; /* NULL for none. */
} bergy_puffin_footer;

/* `tail` is the end of a file of `file_size` bytes, or all of it. LZ4 is refused by name. */

/** How long a tail the footer needs, from one of at least BERGY_PUFFIN_TRAILER_SIZE bytes. */
bergy_status bergy_puffin_footer_size(size_t *out, bergy_bytes tail, int64_t file_size,
                                      bergy_error *err);
/** Every blob of the result lies between the file's magic and its footer. */
bergy_status bergy_puffin_footer_decode(bergy_puffin_footer *out, bergy_arena *arena,
                                        bergy_bytes tail, int64_t file_size, bergy_error *err);

/** The contents of a blob, from the bytes at its offset. The result may be `stored` itself. */
bergy_status bergy_blob_decode(bergy_bytes *out, bergy_arena *arena, const bergy_blob *blob,
                               bergy_bytes stored, bergy_error *err);

/** Builds a file in memory. It lives as long as its arena. */
typedef struct bergy_puffin_writer bergy_puffin_writer;

bergy_puffin_writer *bergy_puffin_writer_new(bergy_arena *arena);

/**
 * Add the blob that `*blob` describes, and set its offset, length and codec. `codec` is
 * BERGY_CODEC_NONE or BERGY_CODEC_ZSTD.
 */
void bergy_puffin_add(bergy_puffin_writer *writer, bergy_blob *blob, bergy_codec codec,
                      bergy_bytes contents);

/** `out->offset` and `out->length` are the manifest entry's content offset and size. */
bergy_status bergy_puffin_add_vector(bergy_blob *out, bergy_puffin_writer *writer,
                                     const char *referenced_data_file, const bergy_bitmap *deleted,
                                     bergy_error *err);

/** The whole file, after which the writer takes no more. */
bergy_status bergy_puffin_finish(bergy_bytes *out, bergy_puffin_writer *writer, bergy_error *err);

#endif
