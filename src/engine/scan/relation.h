/* Files of any format as SQL relations. Data files and delete files are read alike. */
#ifndef BERGY_ENGINE_SCAN_RELATION_H
#define BERGY_ENGINE_SCAN_RELATION_H

#include "engine/engine.h"
#include "table/plan.h"

typedef BERGY_VECTOR(const bergy_task *) bergy_task_list;

uint64_t bergy_task_list_row_count(const bergy_task_list *tasks);

/** What to read from each file. */
typedef struct bergy_file_request {
    bergy_arena *arena; /* The relations work until it is released. */
    bergy_engine *engine;
    bergy_io *io;
    /*
     * It may have no columns, and fields with reserved ids. A file must have each field that is
     * required and has no default, though its values may be null.
     */
    const bergy_schema *schema;
    const char *name_mapping; /* The JSON of the table's property, or NULL. */
    const char *kind;         /* For errors: "data file" or "delete file". */
    const char *table_uuid;   /* Or NULL. It keeps tables apart in the cache of remote files. */
    bool is_joined;           /* As in bergy_scan_options. */
} bergy_file_request;

/** Files that one table function reads. */
typedef struct bergy_relation {
    /*
     * What follows FROM. Its column file_index counts `tasks` from 0, and its BIGINT column
     * file_row_number counts each file's rows from 0.
     */
    const char *from;
    bergy_strings columns; /* For each column of the schema, an expression over `from`. */
    bergy_task_list tasks;
    bool is_uncounted; /* DuckDB does not know how many rows it has. */
} bergy_relation;

typedef BERGY_VECTOR(bergy_relation) bergy_relations;

/**
 * Add relations that hold each of `tasks` once, and ignore their deletes. A delete file comes as a
 * task with no spec. Each format has a function of this shape, which relation.c lists.
 */
bergy_status bergy_relations_add(bergy_relations *out, const bergy_file_request *request,
                                 const bergy_task_list *tasks, bergy_error *err);

/** An expression for a value that depends on the file. `cells` has one for each of `count`. */
const char *bergy_relation_constant(bergy_arena *arena, const bergy_type *type,
                                    const bergy_cell *cells, size_t count);

#endif
