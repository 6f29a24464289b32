#include "sql/transaction.h"

#include "base/system.h"
#include "sql/refs/switch.h"
#include "sql/session_state.h"

enum {
    MESSAGES_SHOWN = 5,
};

const char *bergy_transaction_text(bergy_transaction *self, bergy_script *script)
{
    /* A script of many transactions is copied once. */
    if (self->text && script->id == self->script_id)
        return self->text;
    if (!self->txn) {
        bergy_arena_release(&self->texts);
        self->text = NULL;
        return script->text;
    }
    self->text = bergy_text_copy(&self->texts, script->text);
    self->script_id = bergy_random_id();
    script->id = self->script_id;
    return self->text;
}

bergy_status bergy_transaction_join(bergy_txn **out, const bergy_transaction *self,
                                    bergy_error *err)
{
    *out = self->txn;
    if (!self->txn)
        return bergy_fail(err, BERGY_INVALID,
                          "a statement of this transaction has failed; end it with ROLLBACK");
    return BERGY_OK;
}

bool bergy_transaction_record(bergy_transaction *self, const char *message)
{
    if (!self->txn || bergy_txn_step_count(self->txn) == self->recorded_steps)
        return false;
    self->recorded_steps = bergy_txn_step_count(self->txn);
    if (message)
        BERGY_PUSH(bergy_txn_arena(self->txn), &self->messages, message);
    return true;
}

void bergy_transaction_fail(bergy_transaction *self)
{
    bergy_txn_free(self->txn);
    self->txn = NULL;
    self->recorded_steps = 0;
    self->messages = (bergy_strings){0};
}

static void end(bergy_transaction *self)
{
    bergy_transaction_fail(self);
    self->is_open = false;
}

void bergy_transaction_close(bergy_transaction *self)
{
    end(self);
    bergy_arena_release(&self->texts);
}

/* One commit for all reads gives what any level below SERIALIZABLE promises. */
static bergy_status parse_level(bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_peek(parser, "SERIALIZABLE"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED,
                                 "ISOLATION LEVEL SERIALIZABLE is not supported: rows that a "
                                 "transaction only reads are not checked when it commits");
    if (bergy_parser_accept(parser, "REPEATABLE READ") ||
        bergy_parser_accept(parser, "READ COMMITTED") ||
        bergy_parser_accept(parser, "READ UNCOMMITTED"))
        return BERGY_OK;
    return bergy_parser_expected(parser, "REPEATABLE READ, READ COMMITTED or READ UNCOMMITTED",
                                 err);
}

static bergy_status parse_mode(bergy_txn_options *options, bergy_parser *parser, bergy_error *err)
{
    if (bergy_parser_accept(parser, "ISOLATION LEVEL"))
        return parse_level(parser, err);
    options->is_read_only = bergy_parser_accept(parser, "READ ONLY");
    if (options->is_read_only || bergy_parser_accept(parser, "READ WRITE"))
        return BERGY_OK;
    return bergy_parser_expected(parser, "READ ONLY, READ WRITE or ISOLATION LEVEL", err);
}

/* The statement's keyword, and the word that may follow it to no effect. */
static void skip_keywords(bergy_parser *parser)
{
    parser->at++;
    if (!bergy_parser_accept(parser, "TRANSACTION"))
        bergy_parser_accept(parser, "WORK");
}

bergy_status bergy_sql_begin(bergy_statement *statement, bergy_error *err)
{
    bergy_transaction *self = &statement->session->transaction;
    bergy_parser *parser = statement->parser;
    bergy_txn_options options = bergy_switch_options(statement->session);
    if (self->is_open)
        return bergy_fail(err, BERGY_INVALID, "a transaction is already open");
    /* Even if BEGIN fails, the statements that were meant to follow it must not commit alone. */
    self->is_open = true;
    skip_keywords(parser);
    while (!bergy_parser_at_end(parser)) {
        BERGY_TRY(parse_mode(&options, parser, err));
        bergy_parser_accept(parser, ",");
    }
    bergy_statement_report(statement, "transaction started");
    return bergy_txn_begin(&self->txn, statement->catalog, &options, err);
}

bool bergy_sql_controls_transaction(const bergy_parser *parser)
{
    static const char *const words[] = {"BEGIN",    "START", "COMMIT", "END",
                                        "ROLLBACK", "ABORT", NULL};
    return bergy_parser_peek_any(parser, words);
}

static bergy_status parse_end(bergy_parser *parser, bergy_error *err)
{
    skip_keywords(parser);
    if (bergy_parser_peek(parser, "TO"))
        return bergy_parser_fail(parser, err, BERGY_UNSUPPORTED, "savepoints are not supported");
    return bergy_parser_expect_end(parser, err);
}

static const char *summarise(bergy_arena *arena, bergy_strings messages)
{
    size_t shown = messages.count < MESSAGES_SHOWN ? messages.count : MESSAGES_SHOWN;
    const char *text = bergy_text_join(arena, messages.items, shown, "; ");
    if (shown == messages.count)
        return text;
    return bergy_text_format(arena, "%s; and %zu more", text, messages.count - shown);
}

static bergy_status commit(bergy_transaction *self, bergy_statement *statement, bergy_error *err)
{
    if (!self->txn)
        return bergy_fail(err, BERGY_INVALID, "one of its statements had failed");
    BERGY_TRY(bergy_statement_check_cancelled(statement, err));
    return bergy_txn_commit(self->txn, summarise(statement->arena, self->messages), err);
}

bergy_status bergy_sql_commit(bergy_statement *statement, bergy_error *err)
{
    bergy_transaction *self = &statement->session->transaction;
    BERGY_TRY(parse_end(statement->parser, err));
    if (!self->is_open)
        return bergy_fail(err, BERGY_INVALID, "no transaction is open");
    bergy_status status = commit(self, statement, err);
    end(self);
    if (status != BERGY_OK && status != BERGY_COMMIT_UNKNOWN)
        return bergy_wrap(err, "the transaction was rolled back");
    bergy_statement_report(statement, "transaction committed");
    return status;
}

bergy_status bergy_sql_rollback(bergy_statement *statement, bergy_error *err)
{
    bergy_transaction *self = &statement->session->transaction;
    BERGY_TRY(parse_end(statement->parser, err));
    /* No error, since clients roll back after any failure, and that may be of COMMIT. */
    bergy_statement_report(statement, "%s",
                           self->is_open ? "transaction rolled back" : "no transaction is open");
    end(self);
    return BERGY_OK;
}
