/*
 * A manifest list that is cut between blocks is valid Avro, and only the totals tell. But writers
 * work a total out from the parent's, so a sound table can overstate it for ever: Iceberg Java
 * counts one removal for a file that a manifest lists twice.
 */
#include "table/totals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "format/avro/container.h"

#define TRUST_VARIABLE "BERGY_TRUSTED_SNAPSHOTS"

enum {
    /* Avro's Java library ends every block but the last once it holds this much. */
    JAVA_BLOCK_SIZE = 64000
};

static const struct {
    const char *key;
    const char *noun;
    bergy_manifest_content content;
} totals[] = {
    {"total-data-files", "data", BERGY_MANIFEST_DATA},
    {"total-delete-files", "delete", BERGY_MANIFEST_DELETES},
};

/* False if the list does not tell. */
static bool count_live(int64_t *out, const bergy_manifest_files *manifests,
                       bergy_manifest_content content)
{
    *out = 0;
    for (size_t i = 0; i < manifests->count; i++) {
        const bergy_manifest_file *manifest = &manifests->items[i];
        if (manifest->content == content &&
            (!bergy_manifest_file_has_counts(manifest) ||
             __builtin_add_overflow(*out, manifest->added_files, out) ||
             __builtin_add_overflow(*out, manifest->existing_files, out)))
            return false;
    }
    return true;
}

/* Iceberg Java, which Spark, Flink and Trino write with, is known by its key in the header. */
static bool has_final_java_block(bergy_arena *scratch, bergy_bytes file)
{
    bergy_avro_reader reader;
    bergy_error ignored;
    if (bergy_avro_reader_open(&reader, scratch, NULL, file, &ignored) != BERGY_OK ||
        !bergy_map_has(&reader.header, bergy_bytes_of("iceberg.schema")))
        return false;
    bergy_avro_block block = {0};
    while (bergy_avro_remaining(&reader.file) > 0) {
        if (bergy_avro_block_open(&block, &reader, &reader.file, &ignored) != BERGY_OK)
            return false;
    }
    return block.count > 0 && bergy_avro_remaining(&block.in) < JAVA_BLOCK_SIZE;
}

static bool is_trusted(bergy_arena *scratch, const bergy_snapshot *snapshot)
{
    const char *ids = getenv(TRUST_VARIABLE);
    return ids && strstr(bergy_text_format(scratch, ",%s,", ids),
                         bergy_text_format(scratch, ",%" PRId64 ",", snapshot->id));
}

bergy_status bergy_totals_check(bergy_arena *scratch, const bergy_snapshot *snapshot,
                                const bergy_manifest_files *manifests, bergy_bytes file,
                                bergy_error *err)
{
    const bergy_json *summary = bergy_snapshot_summary(scratch, snapshot);
    for (size_t i = 0; i < BERGY_COUNT(totals); i++) {
        int64_t total;
        int64_t listed;
        if (!bergy_text_to_int64(&total, bergy_property_string(summary, totals[i].key, "0")) ||
            !count_live(&listed, manifests, totals[i].content) || listed >= total)
            continue;
        if (has_final_java_block(scratch, file) || is_trusted(scratch, snapshot))
            return BERGY_OK;
        return bergy_fail(err, BERGY_CORRUPT,
                          "it counts %" PRId64 " %s files, but its snapshot counts %" PRId64
                          ", so it may be cut short; if you know that it is whole, add %" PRId64
                          " to " TRUST_VARIABLE " in the environment",
                          listed, totals[i].noun, total, snapshot->id);
    }
    return BERGY_OK;
}

void bergy_totals_correct(bergy_json *summary, bergy_arena *arena,
                          const bergy_manifest_files *manifests)
{
    for (size_t i = 0; i < BERGY_COUNT(totals); i++) {
        int64_t listed;
        if (bergy_json_get(summary, totals[i].key) &&
            count_live(&listed, manifests, totals[i].content))
            bergy_json_set_string(summary, totals[i].key,
                                  bergy_text_format(arena, "%" PRId64, listed));
    }
}
