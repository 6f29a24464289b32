/* The legacy layouts are those of the backward-compatibility rules in Parquet's LogicalTypes.md. */
#include "engine/scan/stored.h"

#include "base/map.h"
#include "base/text.h"

typedef struct surveyor {
    bergy_arena *arena;
    bergy_stored_schema *schema;
    bergy_error *err;
} surveyor;

static bergy_status describe(bergy_stored_field *field, surveyor *s,
                             const bergy_name_mapping *mapping, bool is_repeated);

static bergy_status refuse(surveyor *s, const bergy_parquet_node *node, const char *what)
{
    return bergy_fail(s->err, BERGY_UNSUPPORTED, "cannot read \"%s\", which is stored as %s",
                      node->name, what);
}

static void add_fields(bergy_stored_field *field, surveyor *s, bergy_stored_kind kind, size_t count)
{
    field->kind = kind;
    field->fields = BERGY_NEW_ARRAY(s->arena, bergy_stored_field, count);
    field->field_count = count;
}

/* `out` has its node and its own id. `name` is what `mapping` calls it. */
static bergy_status describe_inner(bergy_stored_field *out, surveyor *s,
                                   const bergy_name_mapping *mapping, const char *name,
                                   bool is_repeated)
{
    bergy_mapped_field mapped = bergy_name_mapping_find(mapping, name);
    if (out->id == BERGY_ABSENT) {
        out->id = mapped.id;
        out->is_mapped = true;
        s->schema->needs_names = true;
    }
    return describe(out, s, mapped.fields, is_repeated);
}

static bergy_stored_field field_of(const bergy_parquet_node *node, const char *key)
{
    return (bergy_stored_field){.node = node, .id = node->field_id, .key = key};
}

/* DuckDB ignores case, and numbers the names that it has seen: "a", "A_1". */
static const char *unique_key(bergy_map *seen, const char *name)
{
    for (;;) {
        bergy_bytes folded = bergy_bytes_of(bergy_text_lower(seen->arena, name));
        size_t *count = bergy_map_get(seen, folded);
        if (!count) {
            bergy_map_put(seen, folded, BERGY_NEW(seen->arena, size_t));
            return name;
        }
        name = bergy_text_format(seen->arena, "%s_%zu", name, ++*count);
    }
}

static bergy_status describe_struct(bergy_stored_field *field, surveyor *s,
                                    const bergy_name_mapping *mapping)
{
    const bergy_parquet_node *node = field->node;
    if (node->child_count == 0)
        return refuse(s, node, "a group with no fields");
    add_fields(field, s, BERGY_STORED_STRUCT, node->child_count);
    field->is_flat = node->is_repeated && node->child_count == 1;
    bergy_map seen = {.arena = s->arena};
    for (size_t i = 0; i < node->child_count; i++) {
        const bergy_parquet_node *child = &node->children[i];
        field->fields[i] = field_of(child, unique_key(&seen, child->name));
        BERGY_TRY(describe_inner(&field->fields[i], s, mapping, child->name, child->is_repeated));
    }
    return BERGY_OK;
}

static bool is_element(const bergy_parquet_node *entry, const bergy_parquet_node *list,
                       bergy_arena *arena)
{
    return entry->child_count != 1 || entry->children[0].is_repeated ||
           bergy_text_equal(entry->name, "array") ||
           bergy_text_equal(entry->name, bergy_text_format(arena, "%s_tuple", list->name));
}

static bergy_status describe_list(bergy_stored_field *field, surveyor *s,
                                  const bergy_name_mapping *mapping)
{
    const bergy_parquet_node *node = field->node;
    if (node->child_count != 1 || !node->children[0].is_repeated)
        return refuse(s, node, "a list with no repeated field");
    const bergy_parquet_node *entry = &node->children[0];
    bool has_two_levels = is_element(entry, node, s->arena);
    s->schema->needs_names |= has_two_levels;
    add_fields(field, s, BERGY_STORED_LIST, 1);
    field->fields[0] = field_of(has_two_levels ? entry : &entry->children[0], entry->name);
    return describe_inner(&field->fields[0], s, mapping, "element", false);
}

/* A repeated field outside any list is both the list and its element. */
static bergy_status describe_bare_list(bergy_stored_field *field, surveyor *s,
                                       const bergy_name_mapping *mapping)
{
    add_fields(field, s, BERGY_STORED_LIST, 1);
    field->fields[0] = field_of(field->node, field->node->name);
    field->fields[0].id = BERGY_ABSENT;
    return describe_inner(&field->fields[0], s, mapping, "element", false);
}

static bergy_status describe_map(bergy_stored_field *field, surveyor *s,
                                 const bergy_name_mapping *mapping)
{
    static const char *const names[] = {"key", "value"};
    const bergy_parquet_node *entry = field->node->children;
    if (field->node->child_count != 1 || !entry->is_repeated || entry->child_count != 2)
        return refuse(s, field->node, "a map without keys and values");
    add_fields(field, s, BERGY_STORED_MAP, 2);
    for (size_t i = 0; i < 2; i++) {
        const bergy_parquet_node *child = &entry->children[i];
        field->fields[i] = field_of(child, names[i]);
        field->is_whole |= !bergy_text_equal(child->name, names[i]);
        BERGY_TRY(describe_inner(&field->fields[i], s, mapping, names[i], child->is_repeated));
    }
    return BERGY_OK;
}

/* `is_repeated` is false for a repeated node that stands for one element. */
static bergy_status describe(bergy_stored_field *field, surveyor *s,
                             const bergy_name_mapping *mapping, bool is_repeated)
{
    if (is_repeated)
        return describe_bare_list(field, s, mapping);
    if (!field->node->is_group)
        return BERGY_OK;
    switch (field->node->annotation) {
    case BERGY_PARQUET_LIST:
        return describe_list(field, s, mapping);
    case BERGY_PARQUET_MAP:
        return describe_map(field, s, mapping);
    case BERGY_PARQUET_MAP_ENTRY:
        return refuse(s, field->node, "a map that is annotated MAP_KEY_VALUE");
    case BERGY_PARQUET_VARIANT:
        field->kind = BERGY_STORED_VARIANT;
        return BERGY_OK;
    default:
        return describe_struct(field, s, mapping);
    }
}

bergy_status bergy_stored_schema_make(bergy_stored_schema *out, bergy_arena *arena,
                                      const bergy_parquet_node *root,
                                      const bergy_name_mapping *mapping, bergy_error *err)
{
    *out = (bergy_stored_schema){.root = field_of(root, root->name)};
    surveyor s = {.arena = arena, .schema = out, .err = err};
    BERGY_TRY(describe_struct(&out->root, &s, mapping));
    out->root.is_flat = false; /* Some writers mark the root as repeated. */
    return BERGY_OK;
}
