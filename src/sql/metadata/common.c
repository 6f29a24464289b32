/* What several metadata tables share. */
#include "sql/metadata/tables.h"
#include "table/manifests.h"

bergy_field bergy_column_struct(bergy_arena *arena, const char *name, const bergy_field *fields,
                                size_t count)
{
    return (bergy_field){.name = name,
                         .type = bergy_type_nested(arena, BERGY_TYPE_STRUCT, fields, count)};
}

bergy_field bergy_column_list(bergy_arena *arena, const char *name, const bergy_type *element)
{
    bergy_field field = {.name = "element", .type = element};
    return (bergy_field){.name = name,
                         .type = bergy_type_nested(arena, BERGY_TYPE_LIST, &field, 1)};
}

bergy_field bergy_column_map(bergy_arena *arena, const char *name, bergy_type_kind key,
                             bergy_type_kind value)
{
    const bergy_field fields[] = {
        {.name = "key", .type = bergy_type_of(key), .required = true},
        {.name = "value", .type = bergy_type_of(value)},
    };
    return (bergy_field){.name = name, .type = bergy_type_nested(arena, BERGY_TYPE_MAP, fields, 2)};
}

bergy_cell bergy_cell_time_ms(int64_t timestamp_ms)
{
    int64_t timestamp_us;
    if (__builtin_mul_overflow(timestamp_ms, 1000, &timestamp_us))
        return bergy_cell_null();
    return bergy_cell_integer(timestamp_us);
}

bergy_cell bergy_cell_snapshot_id(int64_t id)
{
    return id == BERGY_NO_SNAPSHOT ? bergy_cell_null() : bergy_cell_integer(id);
}

bergy_status bergy_subject_manifests(bergy_manifest_files *out, const bergy_subject *subject,
                                     bergy_error *err)
{
    *out = (bergy_manifest_files){0};
    return bergy_manifests_list(out, subject->arena, bergy_txn_io(subject->statement->txn),
                                subject->snapshot, err);
}

bergy_status bergy_subject_visit(const bergy_subject *subject, const bergy_manifest_content *only,
                                 const bergy_manifest_query *query, bergy_error *err)
{
    bergy_io *io = bergy_txn_io(subject->statement->txn);
    bergy_manifest_files manifests;
    BERGY_TRY(bergy_subject_manifests(&manifests, subject, err));
    for (size_t i = 0; i < manifests.count; i++) {
        const bergy_manifest_file *manifest = &manifests.items[i];
        if (only && manifest->content != *only)
            continue;
        BERGY_TRY(bergy_statement_check_cancelled(subject->statement, err));
        BERGY_TRY(bergy_manifests_visit(io, subject->metadata, manifest, query, err));
    }
    return BERGY_OK;
}
