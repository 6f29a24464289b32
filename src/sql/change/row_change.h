/*
 * What DELETE, UPDATE and MERGE have in common.
 *
 * A statement gives a FROM clause that holds its target, and a list of actions. Each row of that
 * clause takes the first action whose condition is true, or none. All of it runs once, as one
 * query, so the target is resolved, pruned and read as in a SELECT. The outcome is written as the
 * table's write.COMMAND.mode asks, with row lineage, and staged as one snapshot.
 */
#ifndef BERGY_SQL_CHANGE_ROW_CHANGE_H
#define BERGY_SQL_CHANGE_ROW_CHANGE_H

#include "sql/query/phrase.h"
#include "sql/target.h"

typedef enum bergy_action_kind {
    BERGY_ACTION_DELETE,
    BERGY_ACTION_UPDATE,
    BERGY_ACTION_INSERT,
    BERGY_ACTION_NOTHING,
} bergy_action_kind;

typedef struct bergy_assignment {
    const bergy_field *field; /* A column, or a field inside structs. */
    bergy_phrase value;       /* Empty for the field's default. It is cast as INSERT casts. */
} bergy_assignment;

typedef struct bergy_action {
    bergy_action_kind kind;
    /* Empty for true. Only an insert may take a row that lacks the target: see `is_matched`. */
    bergy_phrase condition;
    /* An update keeps the other columns, and an insert gives them their defaults. */
    BERGY_VECTOR(bergy_assignment) assignments;
} bergy_action;

typedef struct bergy_row_change {
    /* Set by opening. */
    bergy_statement *statement;
    const char *command; /* "delete", "update" or "merge", as in the table's properties. */
    bergy_target table;
    const bergy_metadata *metadata;
    bergy_span with;        /* The WITH clause before the statement, which may be empty. */
    bergy_span target;      /* The table's name and any alias. */
    const char *alias;      /* What qualifies its columns. */
    const char *is_matched; /* SQL that is false where an outer join found no row of the target. */
    const char *prefix;     /* Of the target's hidden columns. No column of a user's has it. */

    /* Set by the statement. */
    bergy_phrase from; /* What follows FROM, any WHERE included. It holds `target` once. */
    BERGY_VECTOR(bergy_action) actions;
    /* Bound, or NULL. No row of the target that it rejects matters. It only prunes. */
    const struct bergy_expression *filter;
    /* Deleting a row twice is no error. Set it only if no action is an update. */
    bool allows_repeats;

    /* Set by running. */
    int64_t deleted_count; /* -1 after an equality delete, which does not count. */
    int64_t updated_count;
    int64_t inserted_count;
} bergy_row_change;

/** The index of the DELETE, UPDATE or MERGE that follows a WITH clause, or 0. */
size_t bergy_row_change_start(const bergy_parser *parser);

/** Parse "[WITH ...] keywords name [[AS] alias]", from the statement's first token. */
bergy_status bergy_row_change_open(bergy_row_change *out, bergy_statement *statement,
                                   const char *command, const char *keywords, bergy_error *err);

/** Parse "column", "column.field" or either after the target's alias. */
bergy_status bergy_row_change_parse_field(const bergy_field **out, const bergy_row_change *change,
                                          bergy_error *err);
/** Parse an expression up to a comma or one of `stops`. DEFAULT gives an empty phrase. */
bergy_status bergy_row_change_parse_value(bergy_phrase *out, const bergy_row_change *change,
                                          const char *const *stops, bergy_error *err);
/** Fails if the action already assigns the field, a part of it, or a struct around it. */
bergy_status bergy_row_change_assign(bergy_action *action, const bergy_row_change *change,
                                     const bergy_field *field, bergy_phrase value,
                                     bergy_error *err);
/** Parse and assign what follows SET: "a = 1, s.x = DEFAULT". */
bergy_status bergy_row_change_parse_set(bergy_action *action, const bergy_row_change *change,
                                        const char *const *stops, bergy_error *err);

/**
 * Run it, and stage the snapshot unless no row changes. Fails, saying "more than one", if two rows
 * of the FROM clause change one row of the target. The filter that prunes the target is also the
 * one that concurrent commits are checked against.
 */
bergy_status bergy_row_change_run(bergy_row_change *change, bergy_error *err);

#endif
