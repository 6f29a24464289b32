/* Metadata files that other projects' tests accept or reject. */
#include <stdlib.h>
#include <string.h>

#include "base/compress.h"
#include "format/table_change.h"
#include "format/view.h"
#include "support/testing.h"

enum {
    TEXT_SIZE_MAX = 1 << 24
};

/* What the message must name, so that no file is rejected for another cause than its own. */
static const char *const causes[][2] = {
    {"TableMetadataUnsupportedVersion", "format version"},
    {"V1MissingSchemaType", "type"},
    {"V2CurrentSchemaNotFound", "current-schema-id 2"},
    {"V2MissingLastPartitionId", "last-partition-id"},
    {"V2MissingPartitionSpecs", "partition-specs"},
    {"V2MissingSchemas", "schemas"},
    {"V2MissingSortOrder", "sort-orders"},
    {"ViewMetadataInvalidCurrentSchema", "1234"},
    {"ViewMetadataInvalidCurrentVersion", "1234"},
    {"ViewMetadataMissingCurrentVersion", "current-version-id"},
    {"ViewMetadataMissingLocation", "location"},
};

static bergy_bytes read_golden(const char *name)
{
    const char *corpus = getenv("BERGY_CORPUS");
    assert_non_null(corpus);
    bergy_bytes file = test_read_file(bergy_text_format(test_arena, "%s/golden/%s", corpus, name));
    if (!bergy_is_gzip(file))
        return file;
    bergy_buffer text = {.arena = test_arena};
    assert_ok(bergy_decompress(&text, bergy_compressor_new(test_arena), BERGY_CODEC_GZIP, file,
                               TEXT_SIZE_MAX, test_err));
    return bergy_buffer_bytes(&text);
}

typedef bergy_status reprinter(bergy_buffer *out, bergy_bytes text);

static bergy_status reprint_table(bergy_buffer *out, bergy_bytes text)
{
    const bergy_metadata *metadata;
    BERGY_TRY(bergy_metadata_parse(&metadata, test_arena, text, NULL, test_err));
    bergy_metadata_print(out, metadata);

    const bergy_metadata *changed;
    bergy_change change = {test_json("[]"),
                           test_json("[{'action':'set-properties','updates':{'a':'b'}}]")};
    assert_ok(bergy_metadata_apply(&changed, test_arena, metadata, &change, test_err));
    assert_int_equal(changed->snapshot_count, metadata->snapshot_count);
    assert_true(bergy_schema_same(changed->schema, metadata->schema));
    return BERGY_OK;
}

static bergy_status reprint_view(bergy_buffer *out, bergy_bytes text)
{
    const bergy_view *view;
    BERGY_TRY(bergy_view_parse(&view, test_arena, text, NULL, test_err));
    bergy_view_print(out, view);
    return BERGY_OK;
}

static void check_accepted(const char *name, reprinter *reprint)
{
    bergy_bytes text = read_golden(name);
    bergy_buffer printed = {.arena = test_arena};
    bergy_json *before;
    bergy_json *after;
    assert_ok(reprint(&printed, text));
    assert_ok(bergy_json_parse(&before, test_arena, text, test_err));
    assert_ok(bergy_json_parse(&after, test_arena, bergy_buffer_bytes(&printed), test_err));
    for (bergy_json_member member = {0}; bergy_json_next(&member, before);)
        if (!bergy_json_equal(member.value, bergy_json_get(after, member.key)))
            fail_msg("%s: \"%s\" changed", name, member.key);
}

static void check_rejected(const char *name, reprinter *reprint)
{
    const char *cause = NULL;
    for (size_t i = 0; i < BERGY_COUNT(causes); i++)
        if (strstr(name, causes[i][0]))
            cause = causes[i][1];
    assert_non_null(cause);
    bergy_buffer printed = {.arena = test_arena};
    assert_fails(reprint(&printed, read_golden(name)),
                 strstr(name, "Unsupported") ? BERGY_UNSUPPORTED : BERGY_CORRUPT, cause);
}

static void check_folder(const char *folder, reprinter *reprint)
{
    bergy_bytes list = read_golden("expected.tsv");
    char *rest = bergy_text_slice(test_arena, list.data, list.size);
    size_t accepted = 0;
    size_t rejected = 0;
    while (rest) {
        char *line = strsep(&rest, "\n");
        const char *name = strsep(&line, "\t");
        if (!line || !bergy_text_starts_with(name, folder))
            continue;
        bool accept = bergy_text_starts_with(line, "accept");
        (accept ? check_accepted : check_rejected)(name, reprint);
        accepted += accept;
        rejected += !accept;
    }
    assert_true(accepted > 0 && rejected > 0);
}

TEST(table_metadata_gets_its_verdict)
{
    check_folder("table-metadata/", reprint_table);
}

TEST(view_metadata_gets_its_verdict)
{
    check_folder("view-metadata/", reprint_view);
}
