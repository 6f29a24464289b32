#include "sql/names.h"

#include <string.h>

#include "engine/quote.h"
#include "sql/access/rule.h"
#include "sql/refs/switch.h"

/* Words that DuckDB, Spark or Trino does not take for a bare name. */
static const char reserved_words[] =
    " all alter analyse analyze and anti any array as asc asof asymmetric at between both by case "
    "cast check collate column constraint create cross cube current_date current_time "
    "current_timestamp current_user default deferrable delete desc describe distinct do drop else "
    "end escape except execute exists extract false fetch for foreign from full glob group "
    "grouping having ilike in initially inner insert intersect into is isnull join lambda lateral "
    "leading left like limit natural not notnull null offset on only or order outer overlaps pivot "
    "placing positional primary qualify recursive references returning right rollup select semi "
    "show similar some summarize symmetric table tablesample then to trailing true union unique "
    "unnest unpivot using values variadic verbose when where window with ";

const char *bergy_names_identifier_sql(bergy_arena *arena, const char *name)
{
    const char *lower = bergy_text_lower(arena, name);
    bool is_plain = lower[strspn(lower, "abcdefghijklmnopqrstuvwxyz_0123456789")] == '\0' &&
                    lower[0] > '9' &&
                    !strstr(reserved_words, bergy_text_format(arena, " %s ", lower));
    return is_plain ? bergy_text_copy(arena, name) : bergy_quote_text(arena, "%I", name);
}

const char *bergy_names_sql(const bergy_statement *statement, bergy_name name)
{
    bergy_arena *arena = statement->arena;
    bergy_buffer sql = {.arena = arena};
    const char *catalog = bergy_catalog_name(statement->catalog);
    bergy_buffer_print(&sql, bergy_names_identifier_sql(arena, catalog));
    for (size_t i = 0; i < name.count; i++) {
        /* After a dot, every engine takes this reserved word for a name. */
        bool is_default = bergy_text_equal(name.parts[i], BERGY_DEFAULT_NAMESPACE);
        bergy_buffer_printf(&sql, ".%s",
                            is_default ? name.parts[i]
                                       : bergy_names_identifier_sql(arena, name.parts[i]));
    }
    return bergy_buffer_text(&sql);
}

bergy_name bergy_names_in_catalog(const bergy_statement *statement, bergy_name name)
{
    if (name.count > 0 &&
        bergy_text_equal_folded(name.parts[0], bergy_catalog_name(statement->catalog))) {
        name.parts++;
        name.count--;
    }
    return name;
}

static bergy_name under(bergy_arena *arena, bergy_name parent, bergy_name name)
{
    for (size_t i = 0; i < name.count; i++)
        parent = bergy_name_child(arena, parent, name.parts[i]);
    return parent;
}

/* Whether the first part of a dotted name is a namespace under the default one, and only there. */
static bergy_status is_relative(bool *out, bergy_statement *statement, const char *first,
                                bergy_error *err)
{
    const bergy_object *found;
    *out = false;
    BERGY_TRY(bergy_txn_try_resolve(&found, statement->txn, BERGY_NAME(first),
                                    BERGY_OBJECT_NAMESPACE, err));
    if (found)
        return BERGY_OK;
    bergy_name nested = bergy_name_child(statement->arena, statement->default_namespace, first);
    BERGY_TRY(bergy_txn_try_resolve(&found, statement->txn, nested, BERGY_OBJECT_NAMESPACE, err));
    *out = found != NULL;
    return BERGY_OK;
}

/* The name from the catalog's root, still as spelt. */
static bergy_status qualify(bergy_name *out, bergy_statement *statement, bergy_name name,
                            bergy_object_kind kinds, bergy_error *err)
{
    *out = name.count > 1 ? bergy_names_in_catalog(statement, name) : name;
    if (kinds == BERGY_OBJECT_NAMESPACE)
        return BERGY_OK;
    if (out->count < name.count) {
        if (out->count == 1)
            *out = under(statement->arena, BERGY_NAME(BERGY_DEFAULT_NAMESPACE), *out);
        return BERGY_OK;
    }
    bool relative = name.count == 1;
    if (!relative)
        BERGY_TRY(is_relative(&relative, statement, name.parts[0], err));
    if (relative)
        *out = under(statement->arena, statement->default_namespace, name);
    return BERGY_OK;
}

static bergy_status look_up(const bergy_object **out, bergy_statement *statement, bergy_name name,
                            bergy_object_kind kinds, bool required, bergy_error *err)
{
    *out = NULL;
    if (kinds != BERGY_OBJECT_NAMESPACE && !statement->hides_temporary_views &&
        bergy_session_temporary_view(statement->session, name))
        return bergy_fail(err, BERGY_INVALID, "\"%s\" is a temporary view", name.parts[0]);
    BERGY_TRY(qualify(&name, statement, name, kinds, err));
    if (required)
        BERGY_TRY(bergy_txn_resolve(out, statement->txn, name, kinds, err));
    else
        BERGY_TRY(bergy_txn_try_resolve(out, statement->txn, name, kinds, err));
    /* The transaction checks changes to a namespace, and a search for one shows nothing. */
    if (!*out || (kinds == BERGY_OBJECT_NAMESPACE && !required))
        return BERGY_OK;
    return bergy_rule_check(
        statement, *out, kinds == BERGY_OBJECT_NAMESPACE ? BERGY_MAY_SEE : statement->needs, err);
}

bergy_status bergy_names_resolve(const bergy_object **out, bergy_statement *statement,
                                 bergy_name name, bergy_object_kind kinds, bergy_error *err)
{
    if (look_up(out, statement, name, kinds, true, err) == BERGY_OK)
        return BERGY_OK;
    if (kinds != BERGY_OBJECT_NAMESPACE)
        bergy_switch_explain(statement, name, err);
    return bergy_name_locate(name, err);
}

bergy_status bergy_names_find(const bergy_object **out, bergy_statement *statement, bergy_name name,
                              bergy_object_kind kinds, bergy_error *err)
{
    if (look_up(out, statement, name, kinds, false, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    return BERGY_OK;
}

bergy_status bergy_names_table(bergy_name *exact, const bergy_metadata **metadata,
                               bergy_statement *statement, bergy_name name, bergy_error *err)
{
    const bergy_object *table;
    BERGY_TRY(bergy_names_resolve(&table, statement, name, BERGY_OBJECT_TABLE, err));
    *exact = table->name;
    if (bergy_txn_load_table(metadata, statement->txn, table->name, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    return BERGY_OK;
}

/* The exact form of a qualified name, and what has it already. */
static bergy_status place(bergy_name *out, const bergy_object **existing, bergy_txn *txn,
                          bergy_name name, bergy_object_kind kinds, bergy_error *err)
{
    bergy_object_kind rivals = kinds == BERGY_OBJECT_NAMESPACE ? kinds : BERGY_OBJECT_MEMBER;
    BERGY_TRY(bergy_txn_resolve_new(out, txn, name, err));
    return bergy_txn_try_resolve(existing, txn, *out, rivals, err);
}

static bergy_status fail_taken(bergy_arena *arena, const bergy_object *existing, bergy_name spelt,
                               bergy_error *err)
{
    bergy_error_set(err, BERGY_EXISTS, "%s \"%s\" already exists",
                    bergy_object_kind_name(existing->kind), bergy_name_text(arena, existing->name));
    return bergy_name_locate(spelt, err);
}

bergy_status bergy_names_new(bergy_name *out, const bergy_object **existing,
                             bergy_statement *statement, bergy_name name, bergy_object_kind kinds,
                             bergy_error *err)
{
    bergy_name qualified;
    const bergy_object *found;
    if (kinds != BERGY_OBJECT_NAMESPACE && bergy_switch_check_new(statement, name, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    if (qualify(&qualified, statement, name, kinds, err) != BERGY_OK ||
        place(out, &found, statement->txn, qualified, kinds, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    if (found && !existing)
        return fail_taken(statement->arena, found, name, err);
    if (found)
        *out = found->name;
    if (existing)
        *existing = found;
    return BERGY_OK;
}

bergy_status bergy_names_renamed(bergy_name *out, bergy_statement *statement,
                                 const bergy_object *object, bergy_name name, bergy_error *err)
{
    bergy_name qualified = under(statement->arena, bergy_name_parent(object->name), name);
    const bergy_object *found;
    if (object->kind != BERGY_OBJECT_NAMESPACE &&
        bergy_switch_check_new(statement, name, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    if ((name.count > 1 && qualify(&qualified, statement, name, object->kind, err) != BERGY_OK) ||
        place(out, &found, statement->txn, qualified, object->kind, err) != BERGY_OK)
        return bergy_name_locate(name, err);
    /* An object may take its own name in another case. */
    if (found && !bergy_name_equal(found->name, object->name))
        return fail_taken(statement->arena, found, name, err);
    return BERGY_OK;
}
