/* Metadata columns, such as _file, which a query sees only where it names them. */
#ifndef BERGY_SQL_QUERY_HIDDEN_H
#define BERGY_SQL_QUERY_HIDDEN_H

#include "sql/query/labels.h"

/** Give each labelled table the metadata columns that the query names, and keep them out of `*`. */
void bergy_hidden_assign(bergy_references *references, bergy_draft *draft);

/** The name that qualifies the reference's columns, once labels are assigned. */
const char *bergy_hidden_alias(const bergy_reference *reference, const bergy_draft *draft);

#endif
