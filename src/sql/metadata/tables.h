/* What makes the rows of each metadata table. sql/metadata_table.c names them. */
#ifndef BERGY_SQL_METADATA_TABLES_H
#define BERGY_SQL_METADATA_TABLES_H

#include "format/manifest.h"
#include "format/metadata.h"
#include "sql/statement.h"

/** What a metadata table describes. */
typedef struct bergy_subject {
    bergy_statement *statement;
    bergy_arena *arena; /* The statement's. */
    const bergy_metadata *metadata;
    const bergy_snapshot *snapshot; /* NULL if the table has none. */
    bergy_name name;
} bergy_subject;

typedef bergy_status bergy_table_maker(bergy_values **out, const bergy_subject *subject,
                                       bergy_error *err);

bergy_table_maker bergy_make_snapshots;
bergy_table_maker bergy_make_history;
bergy_table_maker bergy_make_refs;
bergy_table_maker bergy_make_metadata_log_entries;
bergy_table_maker bergy_make_schemas;
bergy_table_maker bergy_make_advice;
bergy_table_maker bergy_make_manifests;
bergy_table_maker bergy_make_entries;
bergy_table_maker bergy_make_files;
bergy_table_maker bergy_make_data_files;
bergy_table_maker bergy_make_delete_files;
bergy_table_maker bergy_make_partitions;

/* Columns and cells. */

typedef BERGY_VECTOR(bergy_field) bergy_fields;

/** `BERGY_COLUMN("spec_id", INT)` */
#define BERGY_COLUMN(column_name, kind) \
    ((bergy_field){.name = (column_name), .type = bergy_type_of(BERGY_TYPE_##kind)})

bergy_field bergy_column_struct(bergy_arena *arena, const char *name, const bergy_field *fields,
                                size_t count);
bergy_field bergy_column_list(bergy_arena *arena, const char *name, const bergy_type *element);
bergy_field bergy_column_map(bergy_arena *arena, const char *name, bergy_type_kind key,
                             bergy_type_kind value);

/** A timestamp; null if it is out of range. */
bergy_cell bergy_cell_time_ms(int64_t timestamp_ms);
/** Null for BERGY_NO_SNAPSHOT. Other negative ids are valid. */
bergy_cell bergy_cell_snapshot_id(int64_t id);

/* Manifests. */

bergy_status bergy_subject_manifests(bergy_manifest_files *out, const bergy_subject *subject,
                                     bergy_error *err);

/** Visit the entries of the snapshot's manifests: those of one content, or all for NULL. */
bergy_status bergy_subject_visit(const bergy_subject *subject, const bergy_manifest_content *only,
                                 const bergy_manifest_query *query, bergy_error *err);

#endif
