/* Choosing a statement's handler by its leading keywords. */
#ifndef BERGY_SQL_DISPATCH_H
#define BERGY_SQL_DISPATCH_H

#include "sql/statement.h"

/** An unknown or unsupported statement is refused by name. It never reaches the engine. */
bergy_status bergy_dispatch(bergy_statement *statement, bergy_error *err);

/** Append the keywords of the statements and their main clauses, each once. */
void bergy_dispatch_keywords(bergy_strings *out, bergy_arena *arena);

#endif
