#include "format/view.h"

#include "support/testing.h"

static bergy_status define(const bergy_view **view, const char *sql, const char *dialect,
                           const char *properties)
{
    bergy_view_definition definition = {
        .sql = sql, .dialect = dialect, .location = "/v", .properties = test_json(properties)};
    assert_ok(bergy_schema_from_json(
        &definition.schema, test_arena,
        test_json("{'type':'struct','fields':[{'id':1,'name':'a','type':'int','required':false}]}"),
        test_err));
    bergy_change change = bergy_change_empty(test_arena);
    bergy_buffer text = {.arena = test_arena};
    const bergy_view *next;
    bergy_change_define_view(&change, test_arena, *view, &definition);
    BERGY_TRY(bergy_view_apply(&next, test_arena, *view, &change, test_err));
    bergy_view_print(&text, next);
    return bergy_view_parse(view, test_arena, bergy_buffer_bytes(&text), NULL, test_err);
}

TEST(an_earlier_version_and_its_schema_are_used_again)
{
    const bergy_view *view = NULL;
    assert_ok(define(&view, "SELECT 1", "duckdb", "{}"));
    assert_ok(define(&view, "SELECT 2", "duckdb", "{}"));
    assert_int_equal(view->version->id, 2);
    assert_ok(define(&view, "SELECT 1", "duckdb", "{}"));
    assert_int_equal(view->version->id, 1);
    assert_int_equal(view->version_count, 2);
    assert_int_equal(view->schema_count, 1);
    assert_int_equal(bergy_json_size(bergy_json_get(view->document, "version-log")), 3);
}

TEST(old_versions_expire)
{
    const bergy_view *view = NULL;
    for (int i = 1; i <= 4; i++)
        assert_ok(define(&view, bergy_text_format(test_arena, "SELECT %d", i), "duckdb",
                         "{'version.history.num-entries':'2'}"));
    assert_int_equal(view->version_count, 2);
    assert_int_equal(view->versions[0].id, 3);
    assert_string_equal(bergy_view_sql_for(view->version, "DuckDB")->sql, "SELECT 4");
    assert_int_equal(bergy_json_size(bergy_json_get(view->document, "version-log")), 2);
}

TEST(a_dialect_is_dropped_only_when_allowed)
{
    const bergy_view *view = NULL;
    assert_ok(define(&view, "SELECT 1", "spark", "{}"));
    assert_fails(define(&view, "SELECT 1", "duckdb", "{}"), BERGY_INVALID, "\"spark\" dialect");
    assert_ok(define(&view, "SELECT 1", "duckdb", "{'replace.drop-dialect.allowed':'true'}"));
    assert_string_equal(view->version->sql[0].dialect, "duckdb");
}

TEST(unknown_members_survive_a_new_version)
{
    const bergy_view *view = NULL;
    assert_ok(define(&view, "SELECT 1", "duckdb", "{}"));
    bergy_json *document = bergy_json_copy(test_arena, view->document);
    bergy_json_set_string(document, "later", "kept");
    assert_ok(bergy_view_parse(
        &view, test_arena, bergy_bytes_of(bergy_json_text(test_arena, document)), NULL, test_err));
    assert_ok(define(&view, "SELECT 2", "duckdb", "{}"));
    assert_string_equal(bergy_json_get_string(view->document, "later"), "kept");
}
