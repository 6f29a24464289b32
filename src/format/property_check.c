#include "format/property_check.h"

#include <string.h>

#include "base/text.h"
#include "format/column_properties.h"
#include "format/metrics.h"
#include "format/name_mapping.h"

#define WORDS(...)                 \
    .words = (const char *const[]) \
    {                              \
        __VA_ARGS__, NULL          \
    }
#define BOOLEAN WORDS("true", "false")
#define ISOLATION WORDS("serializable", "snapshot")
#define ROW_MODE WORDS("copy-on-write", "merge-on-read")
#define DISTRIBUTION WORDS("none", "hash", "range")
#define FILE_FORMAT WORDS("parquet", "avro", "orc")

/* A value is one of `words` or, if there are none, an integer of at least `minimum`. */
static const struct rule {
    const char *key;
    int64_t minimum;
    const char *const *words;
} RULES[] = {
    {"format-version", WORDS("1", "2", "3")},
    {"bergy.delete.equality", BOOLEAN},
    {"bergy.gc.grace-ms", 0},
    {"commit.manifest-merge.enabled", BOOLEAN},
    {"commit.manifest.min-count-to-merge", 0},
    {"commit.manifest.target-size-bytes", 1},
    {"commit.retry.max-wait-ms", 0},
    {"commit.retry.min-wait-ms", 0},
    {"commit.retry.num-retries", 0},
    {"commit.retry.total-timeout-ms", 0},
    {"gc.enabled", BOOLEAN},
    {"history.expire.max-ref-age-ms", 0},
    {"history.expire.max-snapshot-age-ms", 0},
    {"history.expire.min-snapshots-to-keep", 1},
    {"read.split.target-size", 1},
    {"write.avro.compression-codec", WORDS("gzip", "zstd", "snappy", "uncompressed")},
    {"write.delete.distribution-mode", DISTRIBUTION},
    {"write.delete.format.default", FILE_FORMAT},
    {"write.delete.isolation-level", ISOLATION},
    {"write.delete.mode", ROW_MODE},
    {"write.delete.target-file-size-bytes", 1},
    {"write.distribution-mode", DISTRIBUTION},
    {"write.format.default", FILE_FORMAT},
    {"write.manifest.compression-codec", WORDS("gzip", "zstd", "snappy", "uncompressed")},
    {"write.merge.distribution-mode", DISTRIBUTION},
    {"write.merge.isolation-level", ISOLATION},
    {"write.merge.mode", ROW_MODE},
    {"write.metadata.compression-codec", WORDS("none", "gzip")},
    {"write.metadata.delete-after-commit.enabled", BOOLEAN},
    {"write.metadata.metrics.max-inferred-column-defaults", 0},
    {"write.metadata.previous-versions-max", 0},
    {"write.object-storage.enabled", BOOLEAN},
    {"write.parquet.compression-codec",
     WORDS("zstd", "snappy", "gzip", "brotli", "lz4", "lz4_raw", "uncompressed")},
    {"write.parquet.dict-size-bytes", 1},
    {"write.parquet.page-size-bytes", 1},
    {"write.parquet.row-group-size-bytes", 1},
    {"write.summary.partition-limit", 0},
    {"write.target-file-size-bytes", 1},
    {"write.update.distribution-mode", DISTRIBUTION},
    {"write.update.isolation-level", ISOLATION},
    {"write.update.mode", ROW_MODE},
    {"write.wap.enabled", BOOLEAN},
};

static bergy_status check_rule(bergy_arena *arena, const struct rule *rule, const char *value,
                               bergy_error *err)
{
    size_t count = 0;

    if (!rule->words) {
        bergy_json *alone = bergy_json_object(arena);
        int64_t number = 0;
        bergy_json_set_string(alone, rule->key, value);
        return bergy_property_int(&number, alone, rule->key, 0, rule->minimum, err);
    }
    for (; rule->words[count]; count++) {
        if (bergy_text_equal_folded(value, rule->words[count]))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID, "property \"%s\" must be %s or %s, not \"%s\"", rule->key,
                      bergy_text_join(arena, rule->words, count - 1, ", "), rule->words[count - 1],
                      value);
}

bergy_status bergy_property_check(bergy_arena *arena, const char *key, const char *value,
                                  bergy_error *err)
{
    /* Spark shows the last three among a table's properties, but setting them does nothing. */
    bool reserved = bergy_property_is_reserved(key) || strcmp(key, "sort-order") == 0 ||
                    strcmp(key, "identifier-fields") == 0 || strcmp(key, "location") == 0;

    if (!value && bergy_property_is_reserved(key))
        return bergy_fail(err, BERGY_INVALID, "property \"%s\" cannot be removed", key);
    if (!value)
        return BERGY_OK;
    if (key[0] == '\0')
        return bergy_fail(err, BERGY_INVALID, "a property's name cannot be empty");
    for (size_t i = 0; i < BERGY_COUNT(RULES); i++) {
        if (strcmp(key, RULES[i].key) == 0)
            return check_rule(arena, &RULES[i], value, err);
    }
    const bergy_name_mapping *mapping;
    if (strcmp(key, BERGY_NAME_MAPPING_PROPERTY) == 0)
        return bergy_name_mapping_parse(&mapping, arena, value, err);
    if (strcmp(key, "write.metadata.metrics.default") == 0 ||
        bergy_text_starts_with(key, "write.metadata.metrics.column."))
        return bergy_metrics_check_mode(arena, key, value, err);
    if (reserved)
        return bergy_fail(err, BERGY_INVALID,
                          "\"%s\" is a part of the table's metadata, not a property to set", key);
    return BERGY_OK;
}
