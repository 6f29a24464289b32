/* The expression of a row filter or mask, from a user's SQL to its stored form. */
#ifndef BERGY_SQL_POLICY_RULE_H
#define BERGY_SQL_POLICY_RULE_H

#include "catalog/access/policy.h"
#include "sql/statement.h"

/** Fill the pieces of `rule`, whose `masked` is set, and check that it runs on the table. */
bergy_status bergy_rule_compile(bergy_policy_rule *rule, bergy_statement *statement,
                                const bergy_metadata *metadata, bergy_span span, bergy_error *err);

/** The column of that name as spelt, else in any case; or NULL. */
const bergy_field *bergy_rule_find_column(const bergy_type *row, const char *name);

#endif
