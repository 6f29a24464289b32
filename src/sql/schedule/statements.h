/* The statements that define maintenance schedules. Each takes effect at once, in no commit. */
#ifndef BERGY_SQL_SCHEDULE_STATEMENTS_H
#define BERGY_SQL_SCHEDULE_STATEMENTS_H

#include "sql/statement.h"

/**
 * CREATE MAINTENANCE SCHEDULE [IF NOT EXISTS] name ON {TABLE t | SCHEMA s | CATALOG [c]}
 * CRON 'expression' [RETAIN n DAYS]
 */
bergy_handler bergy_sql_create_schedule;
/** ALTER MAINTENANCE SCHEDULE [IF EXISTS] name {[SET] [CRON ...] [RETAIN ...] | SUSPEND | RESUME}
 */
bergy_handler bergy_sql_alter_schedule;
/** DROP MAINTENANCE SCHEDULE [IF EXISTS] name */
bergy_handler bergy_sql_drop_schedule;

#endif
