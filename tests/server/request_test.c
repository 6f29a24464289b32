#include "server/request.h"

#include "support/testing.h"

static bergy_request request;

static bergy_status parse(const char *target)
{
    request = (bergy_request){.arena = test_arena, .target = target};
    return bergy_request_parse_target(&request, test_err);
}

static const char *joined(bergy_strings parts)
{
    return bergy_text_join(test_arena, parts.items, parts.count, "|");
}

TEST(a_path_is_split_before_it_is_decoded)
{
    assert_ok(parse("/x%2Fy/my+ns/a%2Bb/a%1Fb/%25%c3%A9/"));
    assert_string_equal(joined(request.segments), "x/y|my ns|a+b|a\037b|%é|");
}

TEST(a_query_tells_empty_from_absent)
{
    assert_ok(parse("/p?a=1%262=/&&b=&c"));
    assert_string_equal(bergy_request_query(&request, "a"), "1&2=/");
    assert_string_equal(bergy_request_query(&request, "b"), "");
    assert_string_equal(bergy_request_query(&request, "c"), "");
    assert_null(bergy_request_query(&request, "d"));
}

TEST(a_bad_target_is_refused)
{
    const char *const targets[] = {"/%", "/%4", "/%4/1", "/%gg", "/a%00", "/%ff", "/?a=%00"};
    for (size_t i = 0; i < BERGY_COUNT(targets); i++)
        assert_fails(parse(targets[i]), BERGY_INVALID, "the URL has");
    assert_fails(parse("*"), BERGY_INVALID, "slash");
}

TEST(patterns_match_whole_segments)
{
    assert_ok(parse("/v1/tables/t/"));
    assert_true(bergy_request_match(&request, 0, "*/tables/*/**"));
    assert_string_equal(joined(request.captures), "v1|t");
    assert_true(bergy_request_match(&request, 1, "tables/**"));
    assert_false(bergy_request_match(&request, 1, "table/**"));
    assert_false(bergy_request_match(&request, 1, "tablesx/**"));
    assert_false(bergy_request_match(&request, 1, "tables/*"));
    assert_false(bergy_request_match(&request, 1, "tables/*/*"));
    assert_false(bergy_request_match(&request, 9, "*"));
}

static bool accepts_gzip(const char *header)
{
    request = (bergy_request){.arena = test_arena};
    BERGY_PUSH(test_arena, &request.headers, (bergy_http_field){"accept-encoding", header});
    return bergy_request_accepts_gzip(&request);
}

TEST(gzip_must_be_asked_for)
{
    assert_true(accepts_gzip("br;q=0, GZip ;q=0.01"));
    assert_false(accepts_gzip("gzip;q=0.0, br;q=1"));
    assert_false(accepts_gzip("gzipped, identity"));
}
