/* The statements that run a procedure. */
#ifndef BERGY_SQL_CALL_H
#define BERGY_SQL_CALL_H

#include "sql/statement.h"

/** CALL [[catalog.]system.]name(arguments) */
bergy_handler bergy_sql_call;

/** The rest of ALTER TABLE table EXECUTE name[(arguments)]. `table` is as the user spelt it. */
bergy_status bergy_sql_execute_procedure(bergy_statement *statement, bergy_name table,
                                         bergy_error *err);

#endif
