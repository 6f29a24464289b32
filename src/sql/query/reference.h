/* One place where a query reads from the catalog, and what it reads there. */
#ifndef BERGY_SQL_QUERY_REFERENCE_H
#define BERGY_SQL_QUERY_REFERENCE_H

#include "format/expression.h"
#include "format/view.h"
#include "sql/query.h"
#include "sql/query/outline.h"
#include "sql/query/travel.h"
#include "sql/stream/feed.h"
#include "table/plan.h"

/** The dialect of the views that we write. */
#define BERGY_VIEW_DIALECT "bergy"

typedef enum bergy_reference_kind {
    BERGY_REFERENCE_FILE, /* A local file, which DuckDB reads by itself. */
    BERGY_REFERENCE_TABLE,
    BERGY_REFERENCE_METADATA_TABLE,
    BERGY_REFERENCE_VIEW,
    BERGY_REFERENCE_FEED,               /* A change feed or a stream. */
    BERGY_REFERENCE_INFORMATION_SCHEMA, /* Or a table of `system`. */
} bergy_reference_kind;

typedef struct bergy_reference {
    bergy_mention mention;
    const bergy_travel *travel; /* Or NULL. */

    /* Set by resolving. */
    bergy_reference_kind kind;
    bergy_name name; /* Exact, then any suffix such as "files". A temporary view's has one part. */
    const char *suffix;          /* Or NULL. */
    const bergy_object *object;  /* Of a table, or of a metadata table's table. */
    struct bergy_screen *screen; /* NULL unless a policy binds the caller. */
    bergy_table_state table;
    bool is_at_head; /* Its table was found at the head of a catalog ref. */
    const bergy_view *view;
    bergy_query *view_query;
    bergy_feed *feed;
    bergy_values *values; /* Of information_schema; and, once rendered, of a metadata table. */

    /* Set by the query. It reads the reference as a CTE, which its columns know by `alias`. */
    const char *cte;
    const char *alias;
    size_t cte_offset;              /* In the rendered SQL. */
    unsigned metadata_columns;      /* BERGY_SCAN_ flags. */
    const char *stand_in;           /* A SELECT to render in its place, or NULL. */
    bool is_probed;                 /* The stand-in is a probe's, which is never run. */
    const bergy_expression *filter; /* Bound, or NULL. The query needs no row that it rejects. */
    bool is_exact;                  /* The query gives just the rows that the filter selects. */
    bool is_joined;                 /* The query, or one that reads it as a view, has a join. */
    const char *subject_prefix;     /* Or NULL. See sql/query/subject.h. */
    const int32_t *column_ids;      /* The columns that the query needs, or NULL for all. */
    size_t column_id_count;

    /* Set by rendering. */
    bergy_plan plan;
    bool is_counted;    /* The manifests gave the answer, and no data file is read. */
    size_t view_offset; /* Of the view's query in the rendered SQL. */
} bergy_reference;

/** The views whose queries are being resolved, innermost first. */
typedef struct bergy_view_chain {
    bergy_name name;
    const struct bergy_view_chain *outer;
} bergy_view_chain;

/** Reads metadata files, but no manifest. */
bergy_status bergy_reference_resolve(bergy_reference *reference, bergy_statement *statement,
                                     bergy_error *err);

/** Append a SELECT that gives its rows. Not for a file. */
bergy_status bergy_reference_render(bergy_buffer *sql, bergy_reference *reference,
                                    bergy_statement *statement, bergy_error *err);

/** Set `stand_in` to that of probe number `index`. For what is neither a file nor a view. */
bergy_status bergy_reference_stand_in(bergy_reference *reference, bergy_statement *statement,
                                      size_t index, bergy_error *err);

/** Count in `plan` the files that `filter` keeps. `is_counted` is false if one has deletes. */
bergy_status bergy_reference_count(bergy_reference *reference, bergy_statement *statement,
                                   bergy_error *err);

/** Say that an error lies in the query of the view that `reference` names. */
bergy_status bergy_reference_blame_view(const bergy_reference *reference, bergy_arena *arena,
                                        bergy_error *err);

/** A copy of `statement` for resolving the query of the view `name`, which is exact. */
bergy_statement *bergy_reference_enter_view(bergy_statement *statement, bergy_name name,
                                            bergy_name default_namespace);

#endif
