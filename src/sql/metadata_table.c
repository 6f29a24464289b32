#include "sql/metadata_table.h"

#include "sql/metadata/tables.h"

struct bergy_metadata_table {
    const char *name;
    bergy_table_maker *make;
    bool of_one_snapshot;
};

static const bergy_metadata_table tables[] = {
    {"snapshots", bergy_make_snapshots, false},
    {"history", bergy_make_history, false},
    {"refs", bergy_make_refs, false},
    {"metadata_log_entries", bergy_make_metadata_log_entries, false},
    {"schemas", bergy_make_schemas, false},
    {"advice", bergy_make_advice, false},
    {"manifests", bergy_make_manifests, true},
    {"entries", bergy_make_entries, true},
    {"files", bergy_make_files, true},
    {"data_files", bergy_make_data_files, true},
    {"delete_files", bergy_make_delete_files, true},
    {"partitions", bergy_make_partitions, true},
};

const bergy_metadata_table *bergy_metadata_table_find(const char *name)
{
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        if (bergy_text_equal_folded(tables[i].name, name))
            return &tables[i];
    return NULL;
}

bergy_strings bergy_metadata_table_names(bergy_arena *arena)
{
    bergy_strings names = {0};
    for (size_t i = 0; i < BERGY_COUNT(tables); i++)
        BERGY_PUSH(arena, &names, tables[i].name);
    return names;
}

bergy_status bergy_metadata_table_read(bergy_values **out, bergy_statement *statement,
                                       const bergy_metadata_table *table, bergy_name name,
                                       const bergy_metadata *metadata,
                                       const bergy_snapshot *snapshot, bergy_error *err)
{
    if (snapshot && !table->of_one_snapshot)
        return bergy_fail(err, BERGY_INVALID,
                          "metadata table \"%s\" covers all snapshots, so it has no time travel",
                          table->name);
    bergy_subject subject = {statement, statement->arena, metadata,
                             snapshot ? snapshot : metadata->current_snapshot, name};
    return table->make(out, &subject, err);
}
