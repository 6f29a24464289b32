/* The expected signatures are those of the examples in AWS's reference for S3. */
#include "storage/s3/sigv4.h"

#include <string.h>

#include "support/testing.h"

static const char *sign(const char *target, const char *header, const char *value)
{
    bergy_aws_keys keys = {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"};
    bergy_http_request request = {
        "GET", bergy_text_format(test_arena, "https://examplebucket.s3.amazonaws.com%s", target)};
    if (header)
        BERGY_PUSH(test_arena, &request.headers, (bergy_http_header){header, value});
    assert_ok(bergy_sigv4_sign(&request, test_arena, keys, "us-east-1", 1369353600000, test_err));
    return strrchr(bergy_http_header_get(&request.headers, "authorization"), '=') + 1;
}

TEST(signatures_match_the_published_ones)
{
    assert_string_equal(sign("/test.txt", "Range", "bytes=0-9"),
                        "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
    assert_string_equal(sign("/?max-keys=2&prefix=J", NULL, NULL),
                        "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
}

TEST(spellings_of_one_request_sign_alike)
{
    assert_string_equal(sign("?prefix=%4a&max-keys=2", NULL, NULL),
                        sign("/?max-keys=2&prefix=J", NULL, NULL));
    assert_string_equal(sign("/a$b?uploads", "X-A", " 1  2 "),
                        sign("/a%24b?uploads=", "x-a", "1 2"));
    assert_string_not_equal(sign("/a//b", NULL, NULL), sign("/a/b", NULL, NULL));
}
