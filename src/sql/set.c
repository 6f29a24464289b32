#include "sql/set.h"

#include <stdlib.h>

#include "engine/quote.h"
#include "sql/query.h"
#include "sql/query/allow.h"
#include "sql/session_state.h"

#define TIME_ZONE "timezone"
#define PRUNING "bergy.pruning"
#define OVERWRITE_MODE "spark.sql.sources.partitionOverwriteMode"
#define WAP_ID "spark.wap.id"
#define WAP_BRANCH "spark.wap.branch"

/* DuckDB's other settings could change what is read or written, so they stay ours. */
static const char *const settings[] = {TIME_ZONE, "memory_limit", "threads",     PRUNING,
                                       WAP_ID,    WAP_BRANCH,     OVERWRITE_MODE};

static bergy_status execute(bergy_statement *statement, const char *sql, bergy_error *err)
{
    bergy_engine *engine;
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    return bergy_engine_execute(engine, sql, err);
}

static bergy_status find_setting(const char **out, bergy_parser *parser, bergy_error *err)
{
    bergy_parser_accept(parser, "SESSION");
    *out = TIME_ZONE;
    if (bergy_parser_accept(parser, "TIME ZONE"))
        return BERGY_OK;
    bergy_name name;
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    const char *spelt = bergy_name_text(parser->arena, name);
    if (bergy_text_equal_folded(spelt, "spark.sql.session.timeZone"))
        return BERGY_OK;
    for (size_t i = 0; i < BERGY_COUNT(settings); i++) {
        *out = settings[i];
        if (bergy_text_equal_folded(spelt, *out))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_UNSUPPORTED, "the setting \"%s\" is not supported", spelt);
    bergy_error_suggest(err, spelt, settings, BERGY_COUNT(settings));
    return bergy_name_locate(name, err);
}

static bergy_status parse_setting(const char **out, bergy_statement *statement, bergy_error *err)
{
    BERGY_TRY(find_setting(out, statement->parser, err));
    if (bergy_text_equal(*out, "memory_limit") || bergy_text_equal(*out, "threads"))
        return bergy_allow_unconfined(statement, *out, err);
    return BERGY_OK;
}

/* DuckDB takes names only. That of a fixed offset has the opposite sign: +02:00 is Etc/GMT-2. */
static bergy_status name_zone(const char **zone, bergy_arena *arena, bergy_error *err)
{
    const char *lower = bergy_text_lower(arena, *zone);
    bool has_prefix = bergy_text_starts_with(lower, "utc") || bergy_text_starts_with(lower, "gmt");
    const char *offset = has_prefix ? lower + 3 : lower;
    if (*offset != '+' && *offset != '-')
        return BERGY_OK;
    char *rest;
    long hours = strtol(offset, &rest, 10);
    if (rest == offset || hours < -12 || hours > 14 || (*rest && !bergy_text_equal(rest, ":00")))
        return bergy_fail(err, BERGY_UNSUPPORTED,
                          "the offset \"%s\" is not whole hours from -12 to +14; name the zone, "
                          "such as 'Asia/Kolkata'",
                          *zone);
    *zone = bergy_text_format(arena, "Etc/GMT%+ld", -hours);
    return BERGY_OK;
}

static bergy_status set_pruning(bergy_statement *statement, const char *value, bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    bool is_off = bergy_text_equal_folded(value, "false");
    if (!is_off && !bergy_text_equal_folded(value, "true"))
        return bergy_fail(err, BERGY_INVALID, PRUNING " is true or false, not \"%s\"", value);
    statement->session->is_pruning_off = is_off;
    return BERGY_OK;
}

static bergy_status set_overwrite_mode(bergy_statement *statement, const char *value,
                                       bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    bool is_dynamic = bergy_text_equal_folded(value, "dynamic");
    if (!is_dynamic && !bergy_text_equal_folded(value, "static"))
        return bergy_fail(err, BERGY_INVALID, OVERWRITE_MODE " is static or dynamic, not \"%s\"",
                          value);
    statement->session->overwrites_dynamically = is_dynamic;
    return BERGY_OK;
}

static bool is_wap(const char *setting)
{
    return bergy_text_equal(setting, WAP_ID) || bergy_text_equal(setting, WAP_BRANCH);
}

/* `value` is NULL to unset it. */
static bergy_status set_wap(bergy_statement *statement, const char *setting, const char *value,
                            bergy_error *err)
{
    bergy_session *session = statement->session;
    bool is_id = bergy_text_equal(setting, WAP_ID);
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    if (value && !*value)
        return bergy_fail(err, BERGY_INVALID, "%s cannot be empty; RESET unsets it", setting);
    if (value && (is_id ? session->wap_branch : session->wap_id))
        return bergy_fail(err, BERGY_INVALID, WAP_ID " and " WAP_BRANCH " cannot both be set");
    const char **slot = is_id ? &session->wap_id : &session->wap_branch;
    *slot = value ? bergy_text_copy(&session->arena, value) : NULL;
    return BERGY_OK;
}

static bergy_status reset(bergy_statement *statement, const char *setting, bergy_error *err)
{
    statement->effect.setting = setting;
    if (bergy_text_equal(setting, PRUNING))
        return set_pruning(statement, "true", err);
    if (bergy_text_equal(setting, OVERWRITE_MODE))
        return set_overwrite_mode(statement, "static", err);
    if (is_wap(setting))
        return set_wap(statement, setting, NULL, err);
    /* DuckDB's default is the machine's zone. */
    if (bergy_text_equal(setting, TIME_ZONE))
        return execute(statement, "SET GLOBAL TimeZone = 'UTC'", err);
    return execute(statement, bergy_quote_text(statement->arena, "RESET %I", setting), err);
}

static bergy_status list_settings(bergy_statement *statement, bergy_error *err)
{
    bergy_buffer sql = {.arena = statement->arena};
    /* The engine's settings come first. */
    for (size_t i = 0; !bergy_text_equal(settings[i], PRUNING); i++)
        bergy_quote(&sql, "%s(%L, current_setting(%L)::VARCHAR)", i ? ", " : "FROM (VALUES ",
                    settings[i], settings[i]);
    if (statement->session->overwrites_dynamically)
        bergy_quote(&sql, ", (%L, 'dynamic')", OVERWRITE_MODE);
    if (statement->session->wap_id)
        bergy_quote(&sql, ", (%L, %L)", WAP_ID, statement->session->wap_id);
    if (statement->session->wap_branch)
        bergy_quote(&sql, ", (%L, %L)", WAP_BRANCH, statement->session->wap_branch);
    bergy_quote(&sql, ", (%L, %L)) AS settings (name, value)", PRUNING,
                statement->session->is_pruning_off ? "false" : "true");
    bergy_engine *engine;
    BERGY_TRY(bergy_statement_engine(&engine, statement, err));
    return bergy_engine_query(&statement->rows, engine, bergy_buffer_text(&sql), err);
}

static bergy_status set_variable(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *name;
    bergy_span expression;
    const char *value;
    BERGY_TRY(bergy_allow_unconfined(statement, "SET VARIABLE", err));
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    if (!bergy_parser_accept(parser, "TO"))
        BERGY_TRY(bergy_parser_expect(parser, "=", err));
    BERGY_TRY(bergy_parser_expression(&expression, parser, NULL, err));
    BERGY_TRY(bergy_query_expression_sql(&value, statement, expression, err));
    return execute(statement,
                   bergy_quote_text(statement->arena, "SET VARIABLE %I = (%s)", name, value), err);
}

bergy_status bergy_sql_set(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    BERGY_TRY(bergy_parser_expect(parser, "SET", err));
    if (bergy_parser_at_end(parser))
        return list_settings(statement, err);
    if (bergy_parser_accept(parser, "VARIABLE"))
        return set_variable(statement, err);

    const char *setting;
    BERGY_TRY(parse_setting(&setting, statement, err));
    if (!bergy_parser_accept(parser, "="))
        bergy_parser_accept(parser, "TO");
    if (bergy_parser_accept(parser, "DEFAULT") || bergy_parser_accept(parser, "LOCAL"))
        return reset(statement, setting, err);

    const char *value;
    if (bergy_parser_token(parser, 0).kind == BERGY_TOKEN_WORD)
        value = bergy_span_text(bergy_parser_rest(parser)); /* Spark's bare Europe/Oslo. */
    else
        BERGY_TRY(bergy_parser_literal(&value, parser, err));
    statement->effect = (bergy_statement_effect){.setting = setting, .value = value};
    if (bergy_text_equal(setting, PRUNING))
        return set_pruning(statement, value, err);
    if (bergy_text_equal(setting, OVERWRITE_MODE))
        return set_overwrite_mode(statement, value, err);
    if (is_wap(setting))
        return set_wap(statement, setting, value, err);
    if (bergy_text_equal(setting, TIME_ZONE))
        BERGY_TRY(name_zone(&value, statement->arena, err));
    return execute(statement,
                   bergy_quote_text(statement->arena, "SET GLOBAL %I = %L", setting, value), err);
}

bergy_status bergy_sql_reset(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    const char *name;
    BERGY_TRY(bergy_parser_expect(parser, "RESET", err));
    if (!bergy_parser_accept(parser, "VARIABLE")) {
        BERGY_TRY(parse_setting(&name, statement, err));
        return reset(statement, name, err);
    }
    BERGY_TRY(bergy_parser_identifier(&name, parser, err));
    return execute(statement, bergy_quote_text(statement->arena, "RESET VARIABLE %I", name), err);
}
