/* How a statement comes to be checked. */
#ifndef BERGY_SQL_ACCESS_RULE_H
#define BERGY_SQL_ACCESS_RULE_H

#include "sql/statement.h"

/**
 * Begin a statement or procedure. From now on each table, view or stream that sql/names.h finds
 * must give `needs`; those of its queries need SELECT instead. BERGY_MAY_SEE lets anyone begin.
 * With 0, or BERGY_MAY_ADMINISTER, only an administrator may.
 */
bergy_status bergy_rule_apply(bergy_statement *statement, const char *action, unsigned needs,
                              bergy_error *err);

/** For an object that the statement has found in its transaction. */
bergy_status bergy_rule_check(bergy_statement *statement, const bergy_object *object,
                              unsigned needs, bergy_error *err);

/** A copy of the statement, in its arena, whose names need other privileges. */
bergy_statement *bergy_rule_needing(const bergy_statement *statement, unsigned needs);

/** For a change whose privileges are known only once it is parsed. `table` is exact. */
bergy_status bergy_rule_require(bergy_statement *statement, bergy_name table, unsigned needs,
                                bergy_error *err);

#endif
