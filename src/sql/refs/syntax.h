/* The parts of Nessie's grammar that its statements share. */
#ifndef BERGY_SQL_REFS_SYNTAX_H
#define BERGY_SQL_REFS_SYNTAX_H

#include "catalog/refs.h"
#include "sql/statement.h"

/** A quoted name or a string; or a bare name or commit id, which may hold . / and - unspaced. */
bergy_status bergy_sql_parse_ref_name(const char **out, bergy_parser *parser, bergy_error *err);

/** `name [AT commit | AT [TIMESTAMP] 'time']`, looked up. It needs no transaction. */
bergy_status bergy_sql_parse_revision(bergy_revision *out, bergy_statement *statement,
                                      bergy_error *err);
/** What the session reads, moved by an AT clause if one comes next. */
bergy_status bergy_sql_session_revision(bergy_revision *out, bergy_statement *statement,
                                        bergy_error *err);

/** `[IN catalog]`, which must name this one. */
bergy_status bergy_sql_accept_catalog(bergy_statement *statement, bergy_error *err);
/** That, and then the end of the statement. */
bergy_status bergy_sql_expect_catalog_end(bergy_statement *statement, bergy_error *err);

#endif
