/* A policy as it stands between one caller and one state of a table. */
#ifndef BERGY_SQL_POLICY_SCREEN_H
#define BERGY_SQL_POLICY_SCREEN_H

#include "catalog/access/policy.h"
#include "sql/statement.h"

/** It lives as long as the statement. */
typedef struct bergy_screen {
    bergy_statement *statement;
    const char *table; /* Its name, for messages. */
    const bergy_policy *policy;

    /* Set by fitting. The SQL is the engine's. */
    const bergy_type *row;
    const char *filter; /* Or NULL. */
    bergy_policy_texts masks;
} bergy_screen;

/** `*out` is NULL unless a policy binds the session's caller, even inside another's view. */
bergy_status bergy_screen_open(bergy_screen **out, bergy_statement *statement,
                               const bergy_object *table, bergy_error *err);
/** Translate its rules for `row`. BERGY_DENIED if that lacks a column which the filter needs. */
bergy_status bergy_screen_fit(bergy_screen *screen, const bergy_metadata *metadata,
                              const bergy_type *row, bergy_error *err);
/** Both, for the current schema of the table with this exact name. */
bergy_status bergy_screen_of_target(bergy_screen **out, bergy_statement *statement,
                                    bergy_name table, const bergy_metadata *metadata,
                                    bergy_error *err);

/** Fail with BERGY_DENIED, and note it for the audit log. `what` is a noun phrase. */
bergy_status bergy_screen_deny(const bergy_screen *screen, const char *what, bergy_error *err);

/** A SELECT of what the caller may see of `rows`. Nothing around it can meet any other value. */
const char *bergy_screen_read(const bergy_screen *screen, const char *rows);
/** The same, but open to the optimiser: only for rows that stand in for the real ones. */
const char *bergy_screen_probe(const bergy_screen *screen, const char *rows);
/** A SELECT of `rows`, which start with the table's columns, that fails on one it would hide. */
const char *bergy_screen_write(const bergy_screen *screen, const char *rows);

/* What has_role() and current_user go by. Whoever opened the lake is "admin". */
bergy_strings bergy_screen_roles(const bergy_statement *statement);
const char *bergy_screen_user(const bergy_statement *statement);

#endif
