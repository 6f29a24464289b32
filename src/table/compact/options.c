#include "table/compact/options.h"

#include <inttypes.h>

#include "base/text.h"
#include "format/properties.h"

#define DATA_FILE_BYTES (INT64_C(512) << 20)
#define DELETE_FILE_BYTES (INT64_C(64) << 20)
#define GROUP_BYTES (INT64_C(100) << 30)

enum {
    MIN_INPUT_FILES = 5,
    MAX_COMMITS = 10,
    SHARED_KEY_COUNT = 10, /* The first keys are for both kinds. */
};

static const char *const KEYS[] = {
    "target-file-size-bytes",
    "min-input-files",
    "rewrite-all",
    "max-file-group-size-bytes",
    "max-file-group-input-files",
    "max-concurrent-file-group-rewrites",
    "rewrite-job-order",
    "partial-progress.enabled",
    "partial-progress.max-commits",
    "partial-progress.max-failed-commits",
    "min-file-size-bytes",
    "max-file-size-bytes",
    "max-files-to-rewrite",
    "delete-file-threshold",
    "delete-ratio-threshold",
    "output-spec-id",
    "use-starting-sequence-number",
    "remove-dangling-deletes",
};

static bergy_status check_keys(bergy_compaction_kind kind, const bergy_json *given,
                               bergy_error *err)
{
    size_t count = kind == BERGY_COMPACT_DATA ? BERGY_COUNT(KEYS) : SHARED_KEY_COUNT;
    for (bergy_json_member member = {0}; bergy_json_next(&member, given);) {
        size_t index = 0;
        while (index < count && !bergy_text_equal(KEYS[index], member.key))
            index++;
        if (index < count)
            continue;
        bergy_error_set(err, BERGY_UNSUPPORTED, "option \"%s\" is not supported", member.key);
        return bergy_suggest(err, member.key, KEYS, count);
    }
    return BERGY_OK;
}

static bergy_status read_sizes(bergy_compaction_options *out, const bergy_metadata *metadata,
                               const bergy_json *given, bergy_error *err)
{
    bool is_data = out->kind == BERGY_COMPACT_DATA;
    int64_t target;
    BERGY_TRY(bergy_property_int(&target, metadata->properties,
                                 is_data ? "write.target-file-size-bytes"
                                         : "write.delete.target-file-size-bytes",
                                 is_data ? DATA_FILE_BYTES : DELETE_FILE_BYTES, 1, err));
    BERGY_TRY(bergy_property_int(&target, given, "target-file-size-bytes", target, 1, err));
    out->target_size_bytes = target;
    int64_t largest = target > INT64_MAX / 2 ? INT64_MAX : target + target / 5 * 4;
    BERGY_TRY(bergy_property_int(&out->min_size_bytes, given, "min-file-size-bytes", target / 4 * 3,
                                 0, err));
    BERGY_TRY(
        bergy_property_int(&out->max_size_bytes, given, "max-file-size-bytes", largest, 1, err));
    if (out->min_size_bytes > target || out->max_size_bytes < target)
        return bergy_fail(err, BERGY_INVALID,
                          "the target size, %" PRId64 " bytes, must lie between "
                          "\"min-file-size-bytes\" and \"max-file-size-bytes\"",
                          target);
    return BERGY_OK;
}

static bergy_status read_ratio(double *out, const bergy_json *given, bergy_error *err)
{
    const char *text = bergy_property_string(given, "delete-ratio-threshold", "0.3");
    if (bergy_number_parse_double(out, text) && *out > 0 && *out <= 1)
        return BERGY_OK;
    return bergy_fail(err, BERGY_INVALID,
                      "\"delete-ratio-threshold\" must be above 0 and at most 1, not \"%s\"", text);
}

static bergy_status read_order(bergy_compaction_options *out, const bergy_json *given,
                               bergy_error *err)
{
    static const struct {
        const char *name;
        bool by_bytes;
        int sign;
    } orders[] = {
        {"none", false, 0},      {"bytes-asc", true, 1},    {"bytes-desc", true, -1},
        {"files-asc", false, 1}, {"files-desc", false, -1},
    };
    const char *name = bergy_property_string(given, "rewrite-job-order", "none");
    for (size_t i = 0; i < BERGY_COUNT(orders); i++) {
        out->orders_by_bytes = orders[i].by_bytes;
        out->order_sign = orders[i].sign;
        if (bergy_text_equal_folded(name, orders[i].name))
            return BERGY_OK;
    }
    return bergy_fail(err, BERGY_INVALID,
                      "\"rewrite-job-order\" must be bytes-asc, bytes-desc, files-asc, files-desc "
                      "or none, not \"%s\"",
                      name);
}

static bergy_status read_numbers(bergy_compaction_options *out, const bergy_metadata *metadata,
                                 const bergy_json *given, bergy_error *err)
{
    int64_t concurrency; /* One group at a time, on every core, keeps within any such limit. */
    const struct {
        int64_t *value;
        const char *key;
        int64_t fallback;
        int64_t minimum;
    } numbers[] = {
        {&out->min_input_files, "min-input-files", MIN_INPUT_FILES, 1},
        {&out->max_group_size_bytes, "max-file-group-size-bytes", GROUP_BYTES, 1},
        {&out->max_group_files, "max-file-group-input-files", INT64_MAX, 1},
        {&out->max_files, "max-files-to-rewrite", INT64_MAX, 1},
        {&out->delete_file_threshold, "delete-file-threshold", INT64_MAX, 0},
        {&out->output_spec_id, "output-spec-id", metadata->spec->id, 0},
        {&out->max_commits, "partial-progress.max-commits", MAX_COMMITS, 1},
        {&out->max_failed_commits, "partial-progress.max-failed-commits", INT64_MAX, 0},
        {&concurrency, "max-concurrent-file-group-rewrites", 1, 1},
    };
    for (size_t i = 0; i < BERGY_COUNT(numbers); i++)
        BERGY_TRY(bergy_property_int(numbers[i].value, given, numbers[i].key, numbers[i].fallback,
                                     numbers[i].minimum, err));
    if (out->output_spec_id > INT32_MAX ||
        !bergy_metadata_spec(metadata, (int32_t)out->output_spec_id))
        return bergy_fail(err, BERGY_INVALID, "the table has no partition spec %" PRId64,
                          out->output_spec_id);
    return BERGY_OK;
}

bergy_status bergy_compaction_options_read(bergy_compaction_options *out,
                                           bergy_compaction_kind kind,
                                           const bergy_metadata *metadata, const bergy_json *given,
                                           bergy_error *err)
{
    *out = (bergy_compaction_options){.kind = kind};
    BERGY_TRY(check_keys(kind, given, err));
    BERGY_TRY(read_sizes(out, metadata, given, err));
    BERGY_TRY(read_numbers(out, metadata, given, err));
    BERGY_TRY(read_ratio(&out->delete_ratio_threshold, given, err));
    BERGY_TRY(read_order(out, given, err));
    BERGY_TRY(bergy_property_bool(&out->rewrites_all, given, "rewrite-all", false, err));
    BERGY_TRY(bergy_property_bool(&out->keeps_sequence_number, given,
                                  "use-starting-sequence-number", true, err));
    BERGY_TRY(bergy_property_bool(&out->removes_dangling_deletes, given, "remove-dangling-deletes",
                                  true, err));
    return bergy_property_bool(&out->has_partial_progress, given, "partial-progress.enabled", false,
                               err);
}
