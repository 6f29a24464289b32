/*
 * What a procedure is. To add one, define a bergy_procedure in this folder and name it in list.h.
 *
 * It gets its arguments checked and evaluated. Like a statement's handler, it then stages its
 * changes in the statement's transaction.
 */
#ifndef BERGY_SQL_PROCEDURES_PROCEDURE_H
#define BERGY_SQL_PROCEDURES_PROCEDURE_H

#include "format/metadata.h"
#include "sql/statement.h"

/** Each says which member of bergy_argument holds its value. */
typedef enum bergy_parameter_type {
    BERGY_PARAMETER_TABLE,     /* `table` and `metadata`. It must exist. */
    BERGY_PARAMETER_STRING,    /* `text` */
    BERGY_PARAMETER_BOOLEAN,   /* `integer` */
    BERGY_PARAMETER_INTEGER,   /* `integer` */
    BERGY_PARAMETER_TIMESTAMP, /* `integer`, in milliseconds */
    BERGY_PARAMETER_STRINGS,   /* `json`, an array */
    BERGY_PARAMETER_INTEGERS,  /* `json`, an array */
    BERGY_PARAMETER_MAP,       /* `json`, an object of strings */
} bergy_parameter_type;

typedef struct bergy_parameter {
    const char *name;
    bergy_parameter_type type;
    bool required;
} bergy_parameter;

typedef struct bergy_argument {
    bool given; /* False if it was left out or NULL. All else is then zero. */
    const char *text;
    int64_t integer;
    const bergy_json *json;
    bergy_name table; /* Exact. */
    const bergy_metadata *metadata;
} bergy_argument;

typedef struct bergy_result_column {
    const char *name;
    bergy_type_kind type;
} bergy_result_column;

typedef struct bergy_invocation {
    bergy_statement *statement;
    const bergy_argument *arguments; /* One for each parameter. */
    bergy_values *result;            /* With the procedure's columns, and no rows yet. */
} bergy_invocation;

enum {
    BERGY_PROCEDURE_PARAMETERS_MAX = 12,
    BERGY_PROCEDURE_COLUMNS_MAX = 8,
};

typedef struct bergy_procedure {
    const char *name;
    bergy_status (*run)(const bergy_invocation *call, bergy_error *err);
    /* Each list ends at the first entry with no name. */
    bergy_parameter parameters[BERGY_PROCEDURE_PARAMETERS_MAX + 1];
    bergy_result_column columns[BERGY_PROCEDURE_COLUMNS_MAX + 1];
    /* As in Trino, a call with one argument too many has `schema` before its first, `table`. */
    bool takes_schema;
    /* Or NULL. It gets the calls that have too many arguments, or one that only it knows. */
    const struct bergy_procedure *trino_form;
    /* The privileges that it needs on its tables. With none, it is for administrators only. */
    unsigned needs;
    bool names_files; /* So it is denied to a confined session. */
} bergy_procedure;

/**
 * Add a row of nulls to the result. It is read only after the commit, so an operation that runs
 * again may fill it again.
 */
bergy_cell *bergy_invocation_add_row(const bergy_invocation *call);

#define BERGY_PROCEDURE(name) extern const bergy_procedure bergy_procedure_##name;
#include "sql/procedures/list.h"
#undef BERGY_PROCEDURE

#endif
