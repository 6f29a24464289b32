#include "sql/query/feeds.h"

#include <inttypes.h>

#include "engine/quote.h"
#include "sql/access/rule.h"
#include "sql/names.h"
#include "sql/policy/screen.h"
#include "sql/query/hidden.h"
#include "sql/query/state.h"
#include "sql/refs/switch.h"
#include "sql/session_state.h"

enum {
    ARGUMENTS_MAX = 3,
};

typedef BERGY_VECTOR(bergy_span) arguments;

/* `at` is the function's name. */
static bergy_status split_arguments(arguments *out, const bergy_draft *draft, size_t at,
                                    bergy_error *err)
{
    bergy_parser cursor = bergy_draft_cursor(draft, at + 2);
    *out = (arguments){0};
    do {
        bergy_span span;
        BERGY_TRY(bergy_parser_expression(&span, &cursor, NULL, err));
        span.parser = &draft->parser;
        BERGY_PUSH(draft->parser.arena, out, span);
    } while (bergy_parser_accept(&cursor, ","));
    return bergy_parser_expect(&cursor, ")", err);
}

/* `*statement` becomes one that reads the ref which the object is on. */
static bergy_status resolve_argument(const bergy_object **out, bergy_statement **statement,
                                     bergy_span span, bergy_object_kind kind, bergy_error *err)
{
    bergy_parser cursor = *span.parser;
    const char *text;
    bergy_name name;
    cursor.at = span.first;
    BERGY_TRY(bergy_parser_string(&text, &cursor, err));
    if (cursor.at != span.end)
        return bergy_parser_expected(&cursor, "the end of the name", err);
    BERGY_TRY(bergy_name_parse(&name, cursor.arena, text, err));
    name.text = cursor.text;
    name.offset = cursor.tokens[span.first].offset;
    *statement = bergy_rule_needing(*statement, BERGY_MAY_SELECT);
    BERGY_TRY(bergy_switch_for_reading(statement, &name, *statement, err));
    return bergy_names_resolve(out, *statement, name, kind, err);
}

static bergy_status answer_has_data(bergy_draft *draft, size_t at, bergy_statement *statement,
                                    bergy_error *err)
{
    arguments given;
    const bergy_object *object;
    bergy_stream stream;
    bool has_data;
    BERGY_TRY(split_arguments(&given, draft, at, err));
    if (given.count != 1)
        return bergy_draft_fail(draft, at, err, BERGY_INVALID,
                                "stream_has_data takes one argument, the name of a stream");
    BERGY_TRY(resolve_argument(&object, &statement, given.items[0], BERGY_OBJECT_STREAM, err));
    BERGY_TRY(bergy_stream_open(&stream, statement->txn, object, err));
    BERGY_TRY(bergy_stream_check(&stream, statement->arena, err));
    BERGY_TRY(bergy_feed_may_have_rows(&has_data, statement, &stream, err));
    bergy_draft_replace(draft, at, bergy_draft_skip(draft, at + 1), has_data ? "true" : "false");
    return BERGY_OK;
}

bergy_status bergy_feeds_extract(bergy_draft *draft, bergy_statement *statement, bergy_error *err)
{
    static const char *const before_table[] = {"FROM", "JOIN", "USING", ",", "(", NULL};
    for (size_t at = 0; at < draft->parser.count; at++) {
        if (bergy_draft_kind(draft, at) != BERGY_TOKEN_WORD || bergy_draft_is_dropped(draft, at))
            continue;
        if (bergy_draft_is(draft, at, "stream_has_data ("))
            BERGY_TRY(answer_has_data(draft, at, statement, err));
        else if (bergy_draft_is(draft, at, "table_changes (") &&
                 bergy_draft_kind(draft, at + 2) == BERGY_TOKEN_STRING &&
                 (at == 0 || bergy_draft_is_any(draft, at - 1, before_table)))
            bergy_draft_replace(draft, at + 1, bergy_draft_skip(draft, at + 1), "");
    }
    return BERGY_OK;
}

bool bergy_feeds_is_call(const bergy_draft *draft, const bergy_mention *mention)
{
    return bergy_draft_is(draft, mention->first, "table_changes (") &&
           bergy_draft_is_dropped(draft, mention->first + 1);
}

/* `*out` is NULL if the value is. */
static bergy_status evaluate_snapshot(const bergy_snapshot **out, bergy_statement *statement,
                                      const bergy_metadata *metadata, bergy_span span,
                                      bergy_error *err)
{
    const char *text;
    int64_t id;
    *out = NULL;
    BERGY_TRY(bergy_query_evaluate(&text, statement, span, NULL, err));
    if (!text)
        return BERGY_OK;
    if (!bergy_text_to_int64(&id, text))
        bergy_error_set(err, BERGY_INVALID, "\"%s\" is not a snapshot id", text);
    else if (bergy_metadata_find_snapshot(out, metadata, id, err) == BERGY_OK)
        return BERGY_OK;
    return bergy_parser_locate(span.parser, span.first, err);
}

bergy_status bergy_feeds_resolve_call(bergy_reference *reference, const bergy_draft *draft,
                                      bergy_statement *statement, bergy_error *err)
{
    size_t at = reference->mention.first;
    arguments given;
    const bergy_object *table;
    const bergy_metadata *metadata;
    const bergy_snapshot *ends[ARGUMENTS_MAX] = {0};
    reference->kind = BERGY_REFERENCE_FEED;
    reference->name = reference->mention.name;
    BERGY_TRY(split_arguments(&given, draft, at, err));
    if (given.count < 2 || given.count > ARGUMENTS_MAX)
        return bergy_draft_fail(draft, at, err, BERGY_INVALID,
                                "table_changes takes a table's name, the snapshot to start after, "
                                "and optionally the snapshot to end at");
    bergy_statement *reader = statement;
    BERGY_TRY(resolve_argument(&table, &reader, given.items[0], BERGY_OBJECT_TABLE, err));
    BERGY_TRY(bergy_txn_load_table(&metadata, reader->txn, table->name, err));
    BERGY_TRY(bergy_screen_open(&reference->screen, reader, table, err));
    for (size_t i = 1; i < given.count; i++)
        BERGY_TRY(evaluate_snapshot(&ends[i], statement, metadata, given.items[i], err));
    reference->name = bergy_name_child(statement->arena, table->name, BERGY_FEED_SUFFIX);
    if (bergy_feed_open_log(&reference->feed, reader, metadata, ends[1],
                            ends[2] ? ends[2] : metadata->current_snapshot, err) != BERGY_OK)
        return bergy_draft_locate(draft, at, err);
    return BERGY_OK;
}

static bool is_log(const bergy_reference *reference)
{
    return reference->kind == BERGY_REFERENCE_FEED && !reference->feed->stream;
}

static bool names(const bergy_draft *draft, size_t at, const char *column)
{
    return bergy_draft_is_name(draft, at) && !bergy_draft_is_dropped(draft, at) &&
           bergy_text_equal_folded(bergy_draft_value(draft, at), column);
}

/* The first token of the innermost SELECT that the token `at` is in, or of its brackets. */
static size_t scope_of(const bergy_draft *draft, size_t at)
{
    static const char *const edges[] = {"UNION", "EXCEPT", "INTERSECT", NULL};
    while (at-- > 0) {
        if (bergy_draft_is(draft, at, ")"))
            at = draft->pieces[at].partner;
        else if (bergy_draft_is_any(draft, at, edges) ||
                 (bergy_draft_is(draft, at, "(") && bergy_draft_at_query(draft, at)))
            return at + 1;
    }
    return 0;
}

/*
 * The log that the column at `at` belongs to, or NULL. The long name also passes through stars, so
 * where its own SELECT reads no table, it is taken for that of the nearest log.
 */
static const bergy_feed *owner_of(const bergy_references *references, const bergy_draft *draft,
                                  size_t at, bool is_short)
{
    const char *qualifier =
        bergy_draft_is(draft, at - 1, ".") ? bergy_draft_value(draft, at - 2) : NULL;
    const bergy_feed *nearest = NULL;
    bool reads_table = false;
    for (size_t i = 0; i < references->count; i++) {
        const bergy_reference *reference = &references->items[i];
        bool is_meant = scope_of(draft, reference->mention.first) == scope_of(draft, at) &&
                        (!qualifier ||
                         bergy_text_equal_folded(bergy_hidden_alias(reference, draft), qualifier));
        if (is_log(reference) && is_meant && (!is_short || reference->feed->has_short_column))
            return reference->feed;
        if (is_log(reference) && (!nearest || reference->mention.first < at))
            nearest = reference->feed;
        reads_table |=
            is_meant && reference->kind == BERGY_REFERENCE_TABLE &&
            bergy_type_field_named(reference->table.schema->root, BERGY_FEED_SNAPSHOT_COLUMN);
    }
    return is_short || reads_table ? NULL : nearest;
}

/* A comparison of a log's snapshot column. A side without a bound has an empty span. */
typedef struct id_range {
    bergy_span low;
    bergy_span high;
    bool is_strict;
    size_t end;
} id_range;

static bergy_span operand_at(const bergy_draft *draft, size_t at)
{
    return (bergy_span){&draft->parser, at, bergy_travel_skip_expression(draft, at)};
}

/* `at` follows the column. False if no range starts there. */
static bool parse_range(id_range *out, const bergy_draft *draft, size_t at)
{
    *out = (id_range){0};
    if (bergy_draft_is(draft, at, "BETWEEN")) {
        out->low = operand_at(draft, at + 1);
        out->high = operand_at(draft, out->low.end + 1);
        out->end = out->high.end;
        return true;
    }
    bool is_lower = bergy_draft_is(draft, at, ">");
    if (!is_lower && (!bergy_draft_is(draft, at, "<") || bergy_draft_is(draft, at + 1, ">")))
        return false;
    out->is_strict = !bergy_draft_is(draft, at + 1, "=");
    bergy_span bound = operand_at(draft, at + (out->is_strict ? 1 : 2));
    *(is_lower ? &out->low : &out->high) = bound;
    out->end = bound.end;
    return true;
}

/* Where a bound lies in `line`, which is newest first. */
static bergy_status place_bound(size_t *out, const bergy_snapshots *line, bergy_span bound,
                                const bergy_feed *feed, bergy_statement *statement,
                                bergy_error *err)
{
    const bergy_snapshot *snapshot;
    BERGY_TRY(evaluate_snapshot(&snapshot, statement, feed->metadata, bound, err));
    for (*out = 0; snapshot && *out < line->count; (*out)++) {
        if (line->items[*out]->id == snapshot->id)
            return BERGY_OK;
    }
    if (snapshot)
        bergy_error_set(err, BERGY_INVALID,
                        "snapshot %" PRId64 " is not an ancestor of the one that is read",
                        snapshot->id);
    else
        bergy_error_set(err, BERGY_INVALID, "the snapshot id is NULL");
    return bergy_parser_locate(bound.parser, bound.first, err);
}

static bergy_status list_range(const char **out, const id_range *range, const bergy_feed *feed,
                               bergy_statement *statement, bergy_error *err)
{
    bergy_snapshots line = bergy_metadata_ancestors(statement->arena, feed->metadata, feed->head);
    size_t first = 0;
    size_t end = line.count;
    if (range->high.parser) {
        BERGY_TRY(place_bound(&first, &line, range->high, feed, statement, err));
        first += range->is_strict;
    }
    if (range->low.parser) {
        BERGY_TRY(place_bound(&end, &line, range->low, feed, statement, err));
        end += !range->is_strict;
    }
    /* A list cannot be empty, and this is no snapshot's id. */
    bergy_buffer sql = {.arena = statement->arena};
    bergy_quote(&sql, "IN (%D", first < end ? line.items[first]->id : (int64_t)BERGY_NO_SNAPSHOT);
    for (size_t i = first + 1; i < end; i++)
        bergy_quote(&sql, ", %D", line.items[i]->id);
    bergy_quote(&sql, ")");
    *out = bergy_buffer_text(&sql);
    return BERGY_OK;
}

static bergy_status rewrite_range(bergy_draft *draft, size_t column, const bergy_feed *feed,
                                  bergy_statement *statement, bergy_error *err)
{
    static const char *const reversed[] = {"< =", "> =", NULL};
    size_t first = column;
    while (bergy_draft_is(draft, first - 1, "."))
        first -= 2;
    if (bergy_draft_is(draft, first - 1, "<") || bergy_draft_is_any(draft, first - 2, reversed) ||
        (bergy_draft_is(draft, first - 1, ">") && !bergy_draft_is(draft, first - 2, "<")))
        return bergy_draft_fail(draft, first, err, BERGY_UNSUPPORTED,
                                "in a range of snapshots, the column must come first");
    size_t at = column + 1 + bergy_draft_is(draft, column + 1, "NOT BETWEEN");
    id_range range;
    const char *list;
    if (!parse_range(&range, draft, at))
        return BERGY_OK;
    BERGY_TRY(list_range(&list, &range, feed, statement, err));
    bergy_draft_replace(draft, at, range.end, list);
    return BERGY_OK;
}

static void offer_short_column(bergy_references *references)
{
    for (size_t i = 0; i < references->count; i++) {
        bergy_feed *feed = references->items[i].feed;
        if (is_log(&references->items[i]))
            feed->has_short_column = !bergy_type_field_named(feed->metadata->schema->root,
                                                             BERGY_FEED_SHORT_SNAPSHOT_COLUMN);
    }
}

bergy_status bergy_feeds_assign(bergy_references *references, bergy_draft *draft,
                                bergy_statement *statement, bergy_error *err)
{
    bool has_log = false;
    for (size_t i = 0; i < references->count; i++)
        has_log |= is_log(&references->items[i]);
    for (size_t at = 0; has_log && at < draft->parser.count; at++) {
        bool is_short = names(draft, at, BERGY_FEED_SHORT_SNAPSHOT_COLUMN);
        if (!is_short && !names(draft, at, BERGY_FEED_SNAPSHOT_COLUMN))
            continue;
        if (is_short)
            offer_short_column(references);
        const bergy_feed *feed = owner_of(references, draft, at, is_short);
        if (feed)
            BERGY_TRY(rewrite_range(draft, at, feed, statement, err));
    }
    return BERGY_OK;
}

static bergy_status consume(const bergy_query *query, bergy_txn *txn, bergy_error *err)
{
    for (size_t i = 0; i < query->references.count; i++) {
        const bergy_reference *reference = &query->references.items[i];
        if (reference->kind == BERGY_REFERENCE_VIEW)
            BERGY_TRY(consume(reference->view_query, txn, err));
        if (reference->kind != BERGY_REFERENCE_FEED || !reference->feed->stream)
            continue;
        if (reference->feed->txn != txn)
            return bergy_fail(err, BERGY_UNSUPPORTED,
                              "stream \"%s\" can be consumed only by a write to its own branch",
                              bergy_name_text(query->statement->arena, reference->name));
        BERGY_TRY(bergy_stream_consume(txn, reference->feed->stream, err));
    }
    return BERGY_OK;
}

bergy_status bergy_query_consume_streams(bergy_statement *statement, bergy_error *err)
{
    const bergy_session *session = statement->session;
    for (size_t i = 0; i < session->rendered.count; i++)
        BERGY_TRY(consume(session->rendered.items[i], statement->txn, err));
    return BERGY_OK;
}
