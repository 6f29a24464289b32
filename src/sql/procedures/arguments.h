/* From the text of a call to a value for each of a procedure's parameters. */
#ifndef BERGY_SQL_PROCEDURES_ARGUMENTS_H
#define BERGY_SQL_PROCEDURES_ARGUMENTS_H

#include "sql/procedures/procedure.h"

/** `procedure` or its Trino form, whichever the arguments at the parser are for. Takes no token. */
const bergy_procedure *bergy_arguments_form(const bergy_parser *parser,
                                            const bergy_procedure *procedure);

/**
 * Read "(arguments)" and the end of the statement. `table`, unless NULL, stands for the first
 * argument, and the parentheses may then be left out.
 */
bergy_status bergy_arguments_read(const bergy_argument **out, bergy_statement *statement,
                                  const bergy_procedure *procedure, const bergy_name *table,
                                  bergy_error *err);

/** Evaluate one expression. A table's name is left in `text`, unresolved. */
bergy_status bergy_argument_evaluate(bergy_argument *out, bergy_statement *statement,
                                     const bergy_parameter *parameter, bergy_span span,
                                     bergy_error *err);

#endif
