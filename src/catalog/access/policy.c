/*
 * An item is {"source": ID} for a clone that follows another table, or else
 * {"home": ID, "rules": [{"masked": COLUMN, "pieces": [TEXT | COLUMN | null, ...]}]}.
 */
#include "catalog/access/policy.h"

#include "catalog/store/item.h"

#define KIND "policy"

enum {
    CLONE_DEPTH_MAX = 1000,
    ATTEMPTS_MAX = 100,
};

static bergy_policy_column decode_column(bergy_arena *arena, const bergy_json *json)
{
    bergy_policy_column column = {(int32_t)bergy_json_as_int(bergy_json_get(json, "id"))};
    const bergy_json *names = bergy_json_get(json, "names");
    for (size_t i = 0; i < bergy_json_size(names); i++)
        BERGY_PUSH(arena, &column.names, bergy_json_as_string(bergy_json_at(names, i)));
    return column;
}

static bergy_json *encode_column(bergy_arena *arena, const bergy_policy_column *column)
{
    if (column->id == 0)
        return bergy_json_null();
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_int(json, "id", column->id);
    bergy_json *names = bergy_json_set_array(json, "names");
    for (size_t i = 0; i < column->names.count; i++)
        bergy_json_push_string(names, column->names.items[i]);
    return json;
}

static bergy_policy_rule decode_rule(bergy_arena *arena, const bergy_json *json)
{
    bergy_policy_rule rule = {decode_column(arena, bergy_json_get(json, "masked"))};
    const bergy_json *pieces = bergy_json_get(json, "pieces");
    for (size_t i = 0; i < bergy_json_size(pieces); i++) {
        const bergy_json *piece = bergy_json_at(pieces, i);
        BERGY_PUSH(arena, &rule.pieces,
                   (bergy_policy_piece){bergy_json_as_string(piece), decode_column(arena, piece)});
    }
    return rule;
}

static void push_rule(bergy_json *rules, bergy_arena *arena, const bergy_policy_rule *rule)
{
    bergy_json *json = bergy_json_push_object(rules);
    bergy_json_set(json, "masked", encode_column(arena, &rule->masked));
    bergy_json *pieces = bergy_json_set_array(json, "pieces");
    for (size_t i = 0; i < rule->pieces.count; i++) {
        const bergy_policy_piece *piece = &rule->pieces.items[i];
        if (piece->text)
            bergy_json_push_string(pieces, piece->text);
        else
            bergy_json_push(pieces, encode_column(arena, &piece->column));
    }
}

static struct bergy_store *store_of(const bergy_txn *txn)
{
    return bergy_catalog_store(bergy_txn_catalog(txn));
}

/* `version` is that of the table's own item. */
static bergy_status read_policy(bergy_policy *out, int64_t *version, bergy_arena *arena,
                                bergy_txn *txn, const char *id, bergy_error *err)
{
    bergy_item item = {0};
    for (int depth = 0; id; depth++) {
        if (depth > CLONE_DEPTH_MAX)
            return bergy_fail(err, BERGY_LIMIT, "clones of clones nest more than %d deep",
                              CLONE_DEPTH_MAX);
        BERGY_TRY(bergy_item_get(&item, store_of(txn), arena, KIND, id, err));
        if (depth == 0)
            *version = item.version;
        id = bergy_json_get_string(item.value, "source");
    }
    *out = (bergy_policy){bergy_json_get_string(item.value, "home")};
    const bergy_json *rules = bergy_json_get(item.value, "rules");
    if (item.value && (!out->home || bergy_json_kind_of(rules) != BERGY_JSON_ARRAY))
        return bergy_fail(err, BERGY_CORRUPT, "the policy of table %s is damaged", item.key);
    for (size_t i = 0; i < bergy_json_size(rules); i++)
        BERGY_PUSH(arena, &out->rules, decode_rule(arena, bergy_json_at(rules, i)));
    return BERGY_OK;
}

bergy_status bergy_policy_find(const bergy_policy **out, bergy_arena *arena, bergy_txn *txn,
                               const bergy_object *table, bergy_error *err)
{
    *out = NULL;
    if (table->kind != BERGY_OBJECT_TABLE || bergy_catalog_is_rest(bergy_txn_catalog(txn)))
        return BERGY_OK;
    bergy_policy *policy = BERGY_NEW(arena, bergy_policy);
    int64_t version;
    BERGY_TRY(read_policy(policy, &version, arena, txn, table->id, err));
    if (policy->rules.count > 0)
        *out = policy;
    return BERGY_OK;
}

bergy_status bergy_policy_binding(const bergy_policy **out, bergy_arena *arena,
                                  bergy_access *access, bergy_txn *txn, const bergy_object *table,
                                  bergy_error *err)
{
    *out = NULL;
    if (bergy_access_is_administrator(access))
        return BERGY_OK;
    BERGY_TRY(bergy_policy_find(out, arena, txn, table, err));
    if (!*out)
        return BERGY_OK;
    const bergy_object *home = table;
    bool owns = false;
    if (!bergy_text_equal((*out)->home, table->id))
        BERGY_TRY(bergy_txn_find_id(&home, txn, (*out)->home, err));
    if (home)
        BERGY_TRY(
            bergy_access_decide(&owns, access, BERGY_ON_OBJECT(txn, home), BERGY_MAY_OWN, err));
    if (owns)
        *out = NULL;
    return BERGY_OK;
}

bergy_status bergy_policy_refuse(bergy_access *access, bergy_txn *txn, const bergy_object *table,
                                 const char *what, bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(txn);
    const bergy_policy *policy;
    BERGY_TRY(bergy_policy_binding(&policy, arena, access, txn, table, err));
    if (!policy)
        return BERGY_OK;
    const char *name = bergy_name_text(arena, table->name);
    bergy_access_note(access, name, false);
    return bergy_fail(err, BERGY_DENIED, "access denied: the policy of table \"%s\" rules out %s",
                      name, what);
}

static bool holds(bergy_strings names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (bergy_text_equal(names.items[i], name))
            return true;
    return false;
}

bergy_policy_column bergy_policy_column_of(bergy_arena *arena, const bergy_metadata *metadata,
                                           int32_t id)
{
    bergy_policy_column column = {id};
    for (size_t i = 0; i < metadata->schema_count; i++) {
        const bergy_field *field = bergy_type_field(metadata->schemas[i]->root, id);
        if (field && !holds(column.names, field->name))
            BERGY_PUSH(arena, &column.names, field->name);
    }
    return column;
}

static bool is_same(const bergy_policy_column *a, const bergy_policy_column *b)
{
    bool shares_name = a->id == 0;
    for (size_t i = 0; i < a->names.count; i++)
        shares_name |= holds(b->names, a->names.items[i]);
    return a->id == b->id && shares_name;
}

static bergy_json *changed_policy(bergy_arena *arena, const bergy_policy *old, const char *id,
                                  const bergy_policy_rule *rule)
{
    bergy_json *json = bergy_json_object(arena);
    bergy_json_set_string(json, "home", old->rules.count ? old->home : id);
    bergy_json *rules = bergy_json_set_array(json, "rules");
    for (size_t i = 0; i < old->rules.count; i++)
        if (!is_same(&old->rules.items[i].masked, &rule->masked))
            push_rule(rules, arena, &old->rules.items[i]);
    if (rule->pieces.count > 0)
        push_rule(rules, arena, rule);
    return json;
}

bergy_status bergy_policy_set(bergy_txn *txn, const bergy_object *table,
                              const bergy_policy_rule *rule, bergy_error *err)
{
    bergy_arena *arena = bergy_txn_arena(txn);
    BERGY_TRY(bergy_catalog_require_own(bergy_txn_catalog(txn), "a policy", err));
    bergy_status status = BERGY_CONFLICT;
    for (int attempt = 0; attempt < ATTEMPTS_MAX && status == BERGY_CONFLICT; attempt++) {
        bergy_policy old;
        bergy_item_edit edit = {KIND, table->id};
        BERGY_TRY(read_policy(&old, &edit.version, arena, txn, table->id, err));
        edit.value = changed_policy(arena, &old, table->id, rule);
        status = bergy_item_change(store_of(txn), &edit, 1, err);
    }
    return status;
}

bergy_status bergy_policy_inherit(bergy_txn *txn, const bergy_object *clone,
                                  const bergy_object *source, bergy_error *err)
{
    bergy_json *value = bergy_json_object(bergy_txn_arena(txn));
    bergy_json_set_string(value, "source", source->id);
    return bergy_item_change(store_of(txn),
                             &(bergy_item_edit){KIND, clone->id, BERGY_ITEM_ANY, value}, 1, err);
}

typedef struct printer {
    bergy_arena *arena;
    const bergy_metadata *metadata;
    const bergy_type *row;
    bergy_policy_spelling spelling;
} printer;

static bool has_column(const printer *self, const bergy_policy_column *column)
{
    bergy_policy_column here = bergy_policy_column_of(self->arena, self->metadata, column->id);
    return bergy_type_field(self->row, column->id) && is_same(column, &here);
}

static void print_column(bergy_buffer *out, const printer *self, int32_t id)
{
    size_t index = bergy_type_field_index(self->row, id);
    const char *name =
        self->spelling.columns ? self->spelling.columns[index] : self->row->fields[index].name;
    bergy_buffer_put(out, '"');
    for (; *name; name++) {
        if (*name == '"')
            bergy_buffer_put(out, '"');
        bergy_buffer_put(out, *name);
    }
    bergy_buffer_put(out, '"');
}

static const char *print_rule(const printer *self, const bergy_policy_rule *rule)
{
    bergy_buffer out = {.arena = self->arena};
    for (size_t i = 0; i < rule->pieces.count; i++) {
        const bergy_policy_piece *piece = &rule->pieces.items[i];
        if (piece->text)
            bergy_buffer_print(&out, piece->text);
        else if (piece->column.id == 0)
            bergy_buffer_print(&out, self->spelling.user ? self->spelling.user : "current_user");
        else if (has_column(self, &piece->column))
            print_column(&out, self, piece->column.id);
        else
            return NULL;
    }
    return bergy_buffer_text(&out);
}

/* Of the masks under a column's id, that which is surely its own; else any; else NULL. */
static const bergy_policy_rule *find_mask(const printer *self, const bergy_policy *policy,
                                          int32_t id)
{
    const bergy_policy_rule *found = NULL;
    for (size_t i = 0; i < policy->rules.count; i++) {
        const bergy_policy_rule *rule = &policy->rules.items[i];
        if (rule->masked.id == id && (!found || has_column(self, &rule->masked)))
            found = rule;
    }
    return found;
}

bergy_policy_texts bergy_policy_print(bergy_arena *arena, const bergy_policy *policy,
                                      const bergy_metadata *metadata, const bergy_type *row,
                                      bergy_policy_spelling spelling)
{
    const printer self = {arena, metadata, row, spelling};
    bergy_policy_texts texts = {0};
    for (size_t i = 0; i < policy->rules.count; i++) {
        const bergy_policy_rule *rule = &policy->rules.items[i];
        if (rule->masked.id == 0)
            BERGY_PUSH(arena, &texts, (bergy_policy_text){NULL, print_rule(&self, rule)});
    }
    for (size_t i = 0; i < row->field_count; i++) {
        const bergy_policy_rule *mask = find_mask(&self, policy, row->fields[i].id);
        if (!mask || mask->masked.id == 0)
            continue;
        /* It may be another branch's column, or ours with its old schemas gone: hide it. */
        const char *sql = has_column(&self, &mask->masked) ? print_rule(&self, mask) : NULL;
        BERGY_PUSH(arena, &texts, (bergy_policy_text){&row->fields[i], sql});
    }
    return texts;
}
