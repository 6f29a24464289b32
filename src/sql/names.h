/*
 * From names as users spell them to the catalog's exact names.
 *
 * The catalog's own name may lead, and is dropped. A table's name of one part is in the session's
 * namespace; `lakehouse.t` is in `default`. A longer one starts at the root, unless its first
 * part is a namespace only under the session's. A namespace's name always starts at the root. Each
 * part matches as spelt, else in any case. Errors have the name's position, and suggest the
 * nearest. What is found must give the caller `statement->needs`, or the result is BERGY_DENIED.
 */
#ifndef BERGY_SQL_NAMES_H
#define BERGY_SQL_NAMES_H

#include "format/metadata.h"
#include "sql/statement.h"

/** `kinds` as for bergy_txn_resolve(). The name of a temporary view is BERGY_INVALID here. */
bergy_status bergy_names_resolve(const bergy_object **out, bergy_statement *statement,
                                 bergy_name name, bergy_object_kind kinds, bergy_error *err);

/** The same, but `*out` is NULL in place of BERGY_NOT_FOUND: for IF EXISTS. */
bergy_status bergy_names_find(const bergy_object **out, bergy_statement *statement, bergy_name name,
                              bergy_object_kind kinds, bergy_error *err);

/** A table's exact name and current metadata. */
bergy_status bergy_names_table(bergy_name *exact, const bergy_metadata **metadata,
                               bergy_statement *statement, bergy_name name, bergy_error *err);

/**
 * The exact name for a new object, whose namespace must exist. If an object that shares names with
 * `kinds` has that name in any case, `*existing` is that object and `*out` its name; else it is
 * NULL. With `existing` NULL, that is BERGY_EXISTS.
 */
bergy_status bergy_names_new(bergy_name *out, const bergy_object **existing,
                             bergy_statement *statement, bergy_name name, bergy_object_kind kinds,
                             bergy_error *err);

/** The exact name for RENAME TO. A name of one part stays in the object's namespace. */
bergy_status bergy_names_renamed(bergy_name *out, bergy_statement *statement,
                                 const bergy_object *object, bergy_name name, bergy_error *err);

/** `name` less the catalog's name, if it starts with that. */
bergy_name bergy_names_in_catalog(const bergy_statement *statement, bergy_name name);

/** An exact name as SQL, led by the catalog's, with quotes only where they are needed. */
const char *bergy_names_sql(const bergy_statement *statement, bergy_name name);

/** One name as SQL, in the same way. */
const char *bergy_names_identifier_sql(bergy_arena *arena, const char *name);

/** The session's namespace, and USE. The name is exact, and is copied. */
bergy_name bergy_session_namespace(const bergy_session *session);
void bergy_session_use(bergy_session *session, bergy_name name);

/** The temporary view of that name, in any case, or NULL. Queries find it before any table. */
const struct bergy_view *bergy_session_temporary_view(const bergy_session *session,
                                                      bergy_name name);
bergy_strings bergy_session_temporary_views(bergy_arena *arena, const bergy_session *session);

#endif
