/* The statements about users. Each takes effect at once, in no commit. */
#ifndef BERGY_SQL_USERS_STATEMENTS_H
#define BERGY_SQL_USERS_STATEMENTS_H

#include "sql/statement.h"

/** CREATE USER [IF NOT EXISTS] name [[WITH] {PASSWORD 'text' | EXTERNAL}] */
bergy_handler bergy_sql_create_user;
/** ALTER USER name {[WITH] {PASSWORD 'text' | PASSWORD NULL | EXTERNAL} | REVOKE TOKENS} */
bergy_handler bergy_sql_alter_user;
/** DROP USER [IF EXISTS] name */
bergy_handler bergy_sql_drop_user;
bergy_handler bergy_sql_show_users;

/** The text of a statement as others may see it. It need not be valid. */
const char *bergy_sql_hide_password(bergy_arena *arena, const char *text);

#endif
