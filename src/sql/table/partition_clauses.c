#include "sql/table/clause.h"
#include "sql/table/term.h"
#include "sql/table/type_syntax.h"

/* The field that a term stands for: by its own name, or else by what it computes. */
static bergy_status find_field(size_t *out, const bergy_spec_update *update,
                               const bergy_field_term *term, bergy_error *err)
{
    const char *name = bergy_name_text(update->arena, term->column);
    const bergy_field *source = NULL;
    ptrdiff_t index = -1;

    if (term->transform.kind == BERGY_TRANSFORM_IDENTITY)
        index = bergy_spec_update_find_named(update, name);
    if (index < 0 && bergy_syntax_resolve(&source, update->schema, term->column, err) == BERGY_OK)
        index = bergy_spec_update_find(update, source->id, term->transform);
    if (index >= 0) {
        *out = (size_t)index;
        return BERGY_OK;
    }

    bergy_buffer fields = {.arena = update->arena};
    bergy_terms_print_spec(&fields, update->schema, bergy_spec_update_spec(update));
    bergy_error_set(err, BERGY_NOT_FOUND, "there is no such partition field of \"%s\": %s%s", name,
                    fields.size > 0 ? "the table has " : "the table is not partitioned",
                    bergy_buffer_text(&fields));
    return bergy_name_locate(term->column, err);
}

bergy_status bergy_clause_add_partition_field(bergy_change *change, bergy_parser *parser,
                                              const bergy_metadata *base, bergy_error *err)
{
    bergy_spec_update update = bergy_spec_update_begin(parser->arena, base);
    bergy_field_term term;

    BERGY_TRY(bergy_term_parse_partition(&term, parser, err));
    BERGY_TRY(bergy_term_add_to_spec(&update, &term, err));
    bergy_spec_update_finish(change, &update);
    return BERGY_OK;
}

bergy_status bergy_clause_drop_partition_field(bergy_change *change, bergy_parser *parser,
                                               const bergy_metadata *base, bergy_error *err)
{
    bergy_spec_update update = bergy_spec_update_begin(parser->arena, base);
    bergy_field_term term;
    size_t index = 0;

    BERGY_TRY(bergy_term_parse(&term, parser, err));
    BERGY_TRY(find_field(&index, &update, &term, err));
    bergy_spec_update_drop(&update, index);
    bergy_spec_update_finish(change, &update);
    return BERGY_OK;
}

bergy_status bergy_clause_replace_partition_field(bergy_change *change, bergy_parser *parser,
                                                  const bergy_metadata *base, bergy_error *err)
{
    bergy_spec_update update = bergy_spec_update_begin(parser->arena, base);
    const bergy_field *source = NULL;
    bergy_field_term from;
    bergy_field_term to;
    size_t index = 0;

    BERGY_TRY(bergy_term_parse(&from, parser, err));
    BERGY_TRY(bergy_parser_expect(parser, "WITH", err));
    BERGY_TRY(bergy_term_parse_partition(&to, parser, err));
    BERGY_TRY(find_field(&index, &update, &from, err));
    BERGY_TRY(bergy_syntax_resolve(&source, base->schema, to.column, err));
    if (bergy_spec_update_find(&update, source->id, to.transform) != (ptrdiff_t)index) {
        bergy_spec_update_drop(&update, index);
        BERGY_TRY(bergy_term_add_to_spec(&update, &to, err));
    } else if (to.name) {
        BERGY_TRY(bergy_spec_update_rename(&update, index, to.name, err));
    }
    bergy_spec_update_finish(change, &update);
    return BERGY_OK;
}
