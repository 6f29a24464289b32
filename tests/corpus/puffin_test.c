/* Bitmaps and Puffin files that Iceberg's Java library wrote. */
#include "format/puffin.h"

#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

static bergy_bytes read_golden(const char *name)
{
    const char *corpus = getenv("BERGY_CORPUS");
    assert_non_null(corpus);
    return test_read_file(bergy_text_format(test_arena, "%s/golden/%s", corpus, name));
}

static int64_t *positions_of(size_t *count, const bergy_bitmap *bitmap)
{
    size_t room = (size_t)bergy_bitmap_cardinality(bitmap) + 1;
    int64_t *positions = BERGY_NEW_ARRAY(test_arena, int64_t, room);
    *count = bergy_bitmap_read(positions, room, bitmap, 0);
    assert_int_equal(*count, room - 1);
    return positions;
}

static void check_bitmap(const bergy_json *listed, bergy_bytes file, bool is_vector)
{
    bergy_bitmap *bitmap;
    assert_ok((is_vector ? bergy_bitmap_decode_vector : bergy_bitmap_decode)(&bitmap, test_arena,
                                                                             file, test_err));
    size_t count;
    const int64_t *positions = positions_of(&count, bitmap);
    assert_int_equal(count, bergy_json_as_int(bergy_json_get(listed, "cardinality")));

    bergy_bitmap *rebuilt = bergy_bitmap_new(test_arena);
    const bergy_json *ranges = bergy_json_get(listed, "ranges");
    size_t next = 0;
    for (size_t i = 0; i < bergy_json_size(ranges); i++) {
        int64_t first = bergy_json_as_int(bergy_json_at(bergy_json_at(ranges, i), 0));
        int64_t last = bergy_json_as_int(bergy_json_at(bergy_json_at(ranges, i), 1));
        for (int64_t position = first; position <= last; position++) {
            assert_true(next < count && positions[next++] == position);
            bergy_bitmap_add(rebuilt, position);
        }
    }
    assert_int_equal(next, count);
    if (!is_vector)
        return;
    bergy_buffer written = {.arena = test_arena};
    assert_ok(bergy_bitmap_encode_vector(&written, rebuilt, test_err));
    assert_true(bergy_bytes_equal(bergy_buffer_bytes(&written), file));
}

static void check_description(const bergy_blob *blob, const bergy_json *listed)
{
    bergy_json *json = bergy_json_object(test_arena);
    bergy_json *fields = bergy_json_set_array(json, "fields");
    for (size_t i = 0; i < blob->field_count; i++)
        bergy_json_push_int(fields, blob->fields[i]);
    bergy_json_set_string(json, "type", blob->type);
    bergy_json_set_int(json, "offset", blob->offset);
    bergy_json_set_int(json, "length", blob->length);
    bergy_json_set_int(json, "snapshot-id", blob->snapshot_id);
    bergy_json_set_int(json, "sequence-number", blob->sequence_number);
    if (blob->properties)
        bergy_json_set(json, "properties", blob->properties);
    if (blob->compression_codec)
        bergy_json_set_string(json, "compression-codec", blob->compression_codec);
    assert_true(bergy_json_equal(json, listed));
}

/* Our writer, given the same vectors, must describe and encode them as Java did. */
static void check_vector(bergy_puffin_writer *writer, bergy_bytes contents,
                         const bergy_json *description, const bergy_json *listed)
{
    bergy_bitmap *bitmap;
    assert_ok(bergy_bitmap_decode_vector(&bitmap, test_arena, contents, test_err));
    size_t count;
    const int64_t *positions = positions_of(&count, bitmap);
    assert_int_equal(count, bergy_json_size(listed));
    for (size_t i = 0; i < count; i++)
        assert_int_equal(positions[i], bergy_json_as_int(bergy_json_at(listed, i)));

    const char *data_file =
        bergy_json_get_string(bergy_json_get(description, "properties"), "referenced-data-file");
    bergy_blob written;
    assert_ok(bergy_puffin_add_vector(&written, writer, data_file, bitmap, test_err));
    check_description(&written, description);
}

static void check_puffin(const bergy_json *listed, bergy_bytes file)
{
    bergy_puffin_footer footer;
    assert_ok(bergy_puffin_footer_decode(&footer, test_arena, file, (int64_t)file.size, test_err));
    const bergy_json *properties = bergy_json_get(bergy_json_get(listed, "footer"), "properties");
    const bergy_json *descriptions = bergy_json_get(bergy_json_get(listed, "footer"), "blobs");
    assert_true(properties ? bergy_json_equal(footer.properties, properties) : !footer.properties);
    assert_int_equal(footer.blob_count, bergy_json_size(descriptions));

    bergy_puffin_writer *writer = bergy_puffin_writer_new(test_arena);
    for (size_t i = 0; i < footer.blob_count; i++) {
        const bergy_blob *blob = &footer.blobs[i];
        const bergy_json *expected = bergy_json_at(bergy_json_get(listed, "blobs"), i);
        bergy_bytes contents = {file.data + blob->offset, (size_t)blob->length};
        check_description(blob, bergy_json_at(descriptions, i));
        assert_ok(bergy_blob_decode(&contents, test_arena, blob, contents, test_err));
        if (bergy_text_equal(blob->type, BERGY_BLOB_DELETION_VECTOR)) {
            check_vector(writer, contents, bergy_json_at(descriptions, i),
                         bergy_json_get(expected, "positions"));
            continue;
        }
        bergy_buffer hex = {.arena = test_arena};
        bergy_buffer_print_hex(&hex, contents);
        assert_string_equal(bergy_buffer_text(&hex), bergy_json_get_string(expected, "hex"));
    }
}

TEST(golden_files_hold_what_is_listed)
{
    char *lines = (char *)bergy_bytes_copy(test_arena, read_golden("contents.jsonl")).data;
    size_t checked = 0;
    for (const char *line; (line = strsep(&lines, "\n")) && *line; checked++) {
        bergy_json *listed;
        assert_ok(bergy_json_parse(&listed, test_arena, bergy_bytes_of(line), test_err));
        const char *name = bergy_json_get_string(listed, "file");
        if (bergy_text_starts_with(name, "puffin/"))
            check_puffin(listed, read_golden(name));
        else
            check_bitmap(listed, read_golden(name), !bergy_text_starts_with(name, "roaring/"));
    }
    assert_true(checked >= 12);
}

TEST(values_past_the_last_position_are_rejected)
{
    bergy_bitmap *bitmap;
    assert_fails(bergy_bitmap_decode(&bitmap, test_arena, read_golden("roaring/64maphighvals.bin"),
                                     test_err),
                 BERGY_CORRUPT, "negative positions");
}
