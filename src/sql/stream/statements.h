/* CREATE STREAM, DROP STREAM and SHOW STREAMS. */
#ifndef BERGY_SQL_STREAM_STATEMENTS_H
#define BERGY_SQL_STREAM_STATEMENTS_H

#include "sql/statement.h"

bergy_handler bergy_sql_create_stream;
bergy_handler bergy_sql_drop_stream;
bergy_handler bergy_sql_show_streams;

#endif
