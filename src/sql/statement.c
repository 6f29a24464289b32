#include "sql/statement.h"

#include "sql/session_state.h"

void bergy_statement_report(bergy_statement *statement, const char *format, ...)
{
    bergy_buffer text = {.arena = statement->arena};
    va_list args;
    va_start(args, format);
    bergy_buffer_vprintf(&text, format, args);
    va_end(args);
    statement->message = bergy_buffer_text(&text);
}

void bergy_statement_set_progress(bergy_statement *statement, double done, double share)
{
    statement->session->progress_share = share;
    statement->session->progress_done = done;
}

void bergy_statement_count_rows(bergy_statement *statement, int64_t count)
{
    statement->effect.has_row_count = count >= 0;
    statement->effect.row_count = count;
}

void bergy_statement_return(bergy_statement *statement, const bergy_values *values)
{
    statement->rows = bergy_rows_from_values(values);
}

bergy_status bergy_statement_engine(bergy_engine **out, bergy_statement *statement,
                                    bergy_error *err)
{
    *out = statement->session->engine;
    return bergy_statement_check_cancelled(statement, err);
}

bergy_status bergy_statement_check_cancelled(const bergy_statement *statement, bergy_error *err)
{
    return bergy_engine_check_interrupt(statement->session->engine, err);
}
