/* Where policies meet a query's references. */
#ifndef BERGY_SQL_QUERY_SCREENING_H
#define BERGY_SQL_QUERY_SCREENING_H

#include "sql/query/labels.h"

/** Fit each reference's screen to the state that it reads, and deny what would go round it. */
bergy_status bergy_screening_fit(bergy_references *references, bergy_statement *statement,
                                 bergy_error *err);

/** A SELECT of what the caller may see of `rows`, which are those of a screened reference. */
const char *bergy_screening_render(const bergy_reference *reference, const char *rows);

/** Whether a policy binds any table that the query reads, through views too. */
bool bergy_screening_applies(const bergy_query *query);

/** Define current_user and has_role(), if `draft` names them. */
bergy_status bergy_screening_define_caller(const bergy_draft *draft, bergy_statement *statement,
                                           bergy_error *err);

#endif
