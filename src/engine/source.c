#include "engine/source.h"

#include "base/text.h"
#include "engine/conform.h"
#include "engine/quote.h"

static const bergy_native_type TEXT_TYPE = {.id = DUCKDB_TYPE_VARCHAR};

typedef struct builder {
    bergy_arena *arena;
    const bergy_source *source;
    const bergy_type *columns;
    const bergy_native_type *given; /* The columns of the source's query. */
    const char **values; /* The SQL for each of the table's columns; NULL until it has some. */
    bergy_buffer lists;  /* For VALUES: the select list that turns lists of cells into rows. */
    size_t list_count;
} builder;

bergy_status bergy_source_find_column(size_t *out, bergy_arena *arena, const bergy_type *columns,
                                      const char *name, bergy_error *err)
{
    for (*out = 0; *out < columns->field_count; ++*out) {
        if (bergy_text_equal(columns->fields[*out].name, name))
            return BERGY_OK;
    }
    const char **names = BERGY_NEW_ARRAY(arena, const char *, columns->field_count);
    for (*out = 0; *out < columns->field_count; ++*out) {
        names[*out] = bergy_type_sql_field_name(arena, columns, *out);
        if (bergy_text_equal_folded(names[*out], name))
            return BERGY_OK;
    }
    bergy_error_set(err, BERGY_NOT_FOUND, "there is no column \"%s\"", name);
    return bergy_suggest(err, name, names, columns->field_count);
}

/* Find a column that has no value yet, and mark it as taken. */
static bergy_status claim(size_t *out, builder *build, const char *name, bergy_error *err)
{
    BERGY_TRY(bergy_source_find_column(out, build->arena, build->columns, name, err));
    if (build->values[*out])
        return bergy_fail(err, BERGY_INVALID, "column \"%s\" is given twice", name);
    build->values[*out] = "";
    return BERGY_OK;
}

static bergy_status add_constants(builder *build, bergy_error *err)
{
    for (size_t i = 0; i < build->source->constant_count; i++) {
        bergy_constant constant = build->source->constants[i];
        size_t index;
        BERGY_TRY(claim(&index, build, constant.column, err));
        const char *text = bergy_quote_text(build->arena, "CAST(%L AS VARCHAR)", constant.text);
        BERGY_TRY(bergy_conform_cast(&build->values[index], build->arena, text, &TEXT_TYPE,
                                     &build->columns->fields[index], err));
    }
    return BERGY_OK;
}

void bergy_source_set_width_error(size_t wanted, size_t width, bergy_error *err)
{
    bergy_error_set(err, BERGY_INVALID,
                    "each row needs %zu value%s, one for each column, but has %zu", wanted,
                    wanted == 1 ? "" : "s", width);
}

static bergy_status fail_width(size_t wanted, size_t width, bergy_error *err)
{
    bergy_source_set_width_error(wanted, width, err);
    return bergy_failure(err);
}

/* The index of the table's column for each of the source's. */
static bergy_status match_columns(size_t *targets, builder *build, size_t width, bergy_error *err)
{
    const bergy_source *source = build->source;
    if (source->by_name) {
        for (size_t i = 0; i < width; i++)
            BERGY_TRY(claim(&targets[i], build, build->given->children.items[i]->name, err));
    } else if (source->column_count > 0) {
        if (width != source->column_count)
            return fail_width(source->column_count, width, err);
        for (size_t i = 0; i < width; i++)
            BERGY_TRY(claim(&targets[i], build, source->columns[i], err));
    } else if (width > 0) {
        size_t wanted = build->columns->field_count - source->constant_count;
        if (width != wanted)
            return fail_width(wanted, width, err);
        for (size_t i = 0, filled = 0; filled < width; i++) {
            if (!build->values[i])
                targets[filled++] = i;
        }
    }
    return BERGY_OK;
}

/*
 * The cells of one column of VALUES that have the same type, as a list with nulls in the other
 * rows. Each such list is cast on its own, so that no cell passes through another's type.
 */
typedef struct lane {
    const bergy_native_type *from;
    bergy_buffer items;
    size_t count;
} lane;

typedef BERGY_VECTOR(lane) lanes;

static void add_cell(lanes *all, bergy_arena *arena, size_t row, const bergy_native_type *from,
                     const char *sql)
{
    size_t i = 0;
    while (i < all->count && !bergy_conform_same_type(all->items[i].from, from))
        i++;
    if (i == all->count)
        BERGY_PUSH(arena, all, (lane){from, {.arena = arena}});
    lane *found = &all->items[i];
    for (; found->count < row; found->count++)
        bergy_quote(&found->items, "NULL, ");
    bergy_quote(&found->items, "%s, ", sql);
    found->count++;
}

/* `expressions` has, for each of the source's terms, the index of its column in the query. */
static bergy_status split_column(lanes *out, builder *build, const size_t *expressions,
                                 size_t position, const bergy_field *field, bergy_error *err)
{
    bergy_arena *arena = build->arena;
    const bergy_source *source = build->source;
    const char *fallback = NULL;
    const bergy_native_type *exact = NULL;
    for (size_t row = 0; row < source->row_count; row++) {
        size_t index = row * source->row_width + position;
        bergy_source_term term = source->terms[index];
        if (term.kind == BERGY_TERM_EXPRESSION) {
            add_cell(out, arena, row, build->given->children.items[expressions[index]],
                     bergy_quote_text(arena, "given%z", expressions[index]));
        } else if (term.kind == BERGY_TERM_DEFAULT) {
            if (!fallback) {
                BERGY_TRY(bergy_conform_default(&fallback, arena, field, err));
                BERGY_TRY(bergy_library_load(&bergy_library_duckdb, err));
                exact = bergy_conform_native_type(arena, field->type);
            }
            add_cell(out, arena, row, exact, fallback);
        } else if (term.kind != BERGY_TERM_NULL) {
            add_cell(out, arena, row, &TEXT_TYPE, bergy_quote_text(arena, "%L", term.text));
        }
    }
    return BERGY_OK;
}

/* Lists that are shorter than the others are unnested with nulls at their end. */
static bergy_status add_lanes(builder *build, const lanes *all, size_t target, bergy_error *err)
{
    bergy_arena *arena = build->arena;
    const bergy_field *field = &build->columns->fields[target];
    bergy_buffer value = {.arena = arena};
    bergy_quote(&value, "coalesce(");
    for (size_t i = 0; i < all->count; i++) {
        const char *name = bergy_quote_text(arena, "lane%z", build->list_count++);
        const char *cast;
        BERGY_TRY(bergy_conform_cast(&cast, arena, name, all->items[i].from, field, err));
        bergy_quote(&build->lists, ", unnest([%s]) AS %s", bergy_buffer_text(&all->items[i].items),
                    name);
        bergy_quote(&value, "%s%s", i ? ", " : "", cast);
    }
    bergy_quote(&value, ")");
    build->values[target] = all->count ? bergy_buffer_text(&value)
                                       : bergy_quote_text(arena, "CAST(NULL AS %T)", field->type);
    return BERGY_OK;
}

static bergy_status add_terms(builder *build, const size_t *targets, bergy_error *err)
{
    const bergy_source *source = build->source;
    size_t term_count = source->row_count * source->row_width;
    size_t *expressions = BERGY_NEW_ARRAY(build->arena, size_t, term_count);
    size_t count = 0;
    for (size_t i = 0; i < term_count; i++) {
        if (source->terms[i].kind == BERGY_TERM_EXPRESSION)
            expressions[i] = count++;
    }
    if (count != build->given->children.count)
        return bergy_fail(err, BERGY_INVALID, "each expression in VALUES must give one value");
    bergy_quote(&build->lists, "unnest(range(%z))", source->row_count);
    for (size_t i = 0; i < source->row_width; i++) {
        lanes all = {0};
        BERGY_TRY(
            split_column(&all, build, expressions, i, &build->columns->fields[targets[i]], err));
        BERGY_TRY(add_lanes(build, &all, targets[i], err));
    }
    return BERGY_OK;
}

static bergy_status add_query(builder *build, const size_t *targets, bergy_error *err)
{
    for (size_t i = 0; i < build->given->children.count; i++)
        BERGY_TRY(bergy_conform_cast(
            &build->values[targets[i]], build->arena, bergy_quote_text(build->arena, "given%z", i),
            build->given->children.items[i], &build->columns->fields[targets[i]], err));
    return BERGY_OK;
}

static bergy_status add_defaults(builder *build, bergy_error *err)
{
    for (size_t i = 0; i < build->columns->field_count; i++) {
        const bergy_field *field = &build->columns->fields[i];
        if (build->values[i])
            continue;
        if (field->required && !field->write_default)
            return bergy_fail(err, BERGY_INVALID,
                              "column \"%s\" is required (NOT NULL), but is given no value",
                              field->name);
        BERGY_TRY(bergy_conform_default(&build->values[i], build->arena, field, err));
    }
    return BERGY_OK;
}

static const char *print_query(builder *build)
{
    const bergy_source *source = build->source;
    bergy_buffer sql = {.arena = build->arena};
    for (size_t i = 0; i < build->columns->field_count; i++)
        bergy_quote(&sql, "%s %s AS c%z", i ? "," : "SELECT", build->values[i], i);
    if (source->row_count > 0)
        bergy_quote(&sql, " FROM (SELECT %s", bergy_buffer_text(&build->lists));
    if (source->sql) {
        bergy_quote(&sql, " FROM (%s\n) AS given(", source->sql);
        for (size_t i = 0; i < build->given->children.count; i++)
            bergy_quote(&sql, "%sgiven%z", i ? ", " : "", i);
        bergy_quote(&sql, ")");
    }
    if (source->row_count > 0)
        bergy_quote(&sql, ")");
    return bergy_buffer_text(&sql);
}

bergy_status bergy_source_sql(const char **out, bergy_arena *arena, bergy_engine *engine,
                              const bergy_source *source, const bergy_type *columns,
                              bergy_error *err)
{
    assert(source->row_count > 0 ? !source->by_name : source->sql != NULL);
    builder build = {arena,
                     source,
                     columns,
                     &(bergy_native_type){0},
                     .lists = {.arena = arena},
                     .values = BERGY_NEW_ARRAY(arena, const char *, columns->field_count)};
    if (source->sql)
        BERGY_TRY(bergy_native_type_of_query(&build.given, arena, engine, source->sql, err));
    size_t width = source->row_count > 0 ? source->row_width : build.given->children.count;
    size_t *targets = BERGY_NEW_ARRAY(arena, size_t, width);
    BERGY_TRY(add_constants(&build, err));
    BERGY_TRY(match_columns(targets, &build, width, err));
    BERGY_TRY(source->row_count > 0 ? add_terms(&build, targets, err)
                                    : add_query(&build, targets, err));
    BERGY_TRY(add_defaults(&build, err));
    *out = print_query(&build);
    return BERGY_OK;
}
