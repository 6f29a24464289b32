/* ALTER VIEW, COMMENT ON VIEW and DROP VIEW. */
#include "sql/names.h"
#include "sql/session_state.h"
#include "sql/table/settings.h"
#include "sql/view/view.h"

static bergy_change *new_change(bergy_arena *arena)
{
    bergy_change *change = BERGY_NEW(arena, bergy_change);
    *change = bergy_change_empty(arena);
    return change;
}

static bergy_status stage(bergy_statement *statement, bergy_name view, bergy_change *change,
                          bergy_error *err)
{
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    bergy_statement_report(statement, "view %s altered", bergy_name_text(statement->arena, view));
    return bergy_txn_change_view(statement->txn, view, bergy_view_operation_fixed, change, err);
}

static bergy_json *add_updates(bergy_change *change)
{
    return bergy_json_set_object(bergy_change_update(change, "set-properties"), "updates");
}

static bergy_json *add_removals(bergy_change *change)
{
    return bergy_json_set_array(bergy_change_update(change, "remove-properties"), "removals");
}

static bergy_status set_properties(bergy_statement *statement, bergy_name view, bergy_error *err)
{
    bergy_change *change = new_change(statement->arena);
    BERGY_TRY(bergy_view_parse_properties(add_updates(change), statement->parser, err));
    return stage(statement, view, change, err);
}

static bergy_status unset_properties(bergy_statement *statement, bergy_name name, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_change *change = new_change(statement->arena);
    bergy_json *removals = add_removals(change);
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    const bergy_view *view;
    BERGY_TRY(bergy_txn_load_view(&view, statement->txn, name, err));
    BERGY_TRY(bergy_parser_expect(parser, "(", err));
    do {
        const char *key;
        size_t at = parser->at;
        BERGY_TRY(bergy_settings_parse_key(&key, parser, err));
        if (!if_exists && !bergy_json_get(view->properties, key)) {
            bergy_error_set(err, BERGY_NOT_FOUND, "the view has no property \"%s\"", key);
            return bergy_parser_locate(parser, at, err);
        }
        bergy_json_push_string(removals, key);
    } while (bergy_parser_accept(parser, ","));
    BERGY_TRY(bergy_parser_expect(parser, ")", err));
    return stage(statement, name, change, err);
}

static bergy_status rename_view(bergy_statement *statement, const bergy_object *view,
                                bergy_error *err)
{
    bergy_name spelt;
    bergy_name exact;
    BERGY_TRY(bergy_parser_name(&spelt, statement->parser, err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_names_renamed(&exact, statement, view, spelt, err));
    bergy_statement_report(statement, "view %s renamed to %s",
                           bergy_name_text(statement->arena, view->name),
                           bergy_name_text(statement->arena, exact));
    return bergy_txn_rename(statement->txn, view->name, exact, BERGY_OBJECT_VIEW, err);
}

/* If the view may be missing and is, `*out` is NULL and the status line says so. */
static bergy_status find_view(const bergy_object **out, bergy_statement *statement, bergy_name name,
                              bool if_exists, bergy_error *err)
{
    if (!if_exists)
        return bergy_names_resolve(out, statement, name, BERGY_OBJECT_VIEW, err);
    BERGY_TRY(bergy_names_find(out, statement, name, BERGY_OBJECT_VIEW, err));
    if (!*out)
        bergy_statement_report(statement, "view %s does not exist",
                               bergy_name_text(statement->arena, name));
    return BERGY_OK;
}

bergy_status bergy_sql_alter_view(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    const bergy_object *view;
    BERGY_TRY(bergy_parser_expect(parser, "ALTER VIEW", err));
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(find_view(&view, statement, name, if_exists, err));
    if (!view)
        return BERGY_OK;
    if (bergy_parser_accept(parser, "RENAME TO"))
        return rename_view(statement, view, err);
    if (bergy_parser_accept(parser, "SET TBLPROPERTIES"))
        return set_properties(statement, view->name, err);
    if (bergy_parser_accept(parser, "UNSET TBLPROPERTIES"))
        return unset_properties(statement, view->name, err);
    if (bergy_parser_accept(parser, "AS"))
        return bergy_view_redefine(statement, view->name, err);
    return bergy_parser_expected(parser, "RENAME TO, SET TBLPROPERTIES, UNSET TBLPROPERTIES or AS",
                                 err);
}

bergy_status bergy_sql_comment_on_view(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    const bergy_object *view;
    BERGY_TRY(bergy_parser_expect(parser, "COMMENT ON VIEW", err));
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_parser_expect(parser, "IS", err));
    bergy_change *change = new_change(statement->arena);
    if (bergy_parser_accept(parser, "NULL")) {
        bergy_json_push_string(add_removals(change), "comment");
    } else {
        const char *comment;
        BERGY_TRY(bergy_parser_string(&comment, parser, err));
        bergy_json_set_string(add_updates(change), "comment", comment);
    }
    BERGY_TRY(bergy_names_resolve(&view, statement, name, BERGY_OBJECT_VIEW, err));
    return stage(statement, view->name, change, err);
}

bergy_status bergy_sql_drop_view(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    bergy_name name;
    BERGY_TRY(bergy_parser_expect(parser, "DROP VIEW", err));
    bool if_exists = bergy_parser_accept(parser, "IF EXISTS");
    BERGY_TRY(bergy_parser_name(&name, parser, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    if (bergy_session_temporary_view(statement->session, name)) {
        bergy_statement_report(statement, "temporary view %s dropped", name.parts[0]);
        return bergy_session_set_temporary_view(statement->session, name.parts[0], NULL, err);
    }

    const bergy_object *view;
    BERGY_TRY(find_view(&view, statement, name, if_exists, err));
    if (!view)
        return BERGY_OK;
    bergy_statement_report(statement, "view %s dropped",
                           bergy_name_text(statement->arena, view->name));
    return bergy_txn_drop(statement->txn, view->name, BERGY_OBJECT_VIEW, err);
}
