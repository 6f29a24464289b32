#include "server/identity/jwt.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>
#include <string.h>

#include "base/text.h"
#include "server/identity/base64.h"

enum {
    TOKEN_SIZE_MAX = 32 << 10,
    RSA_BITS_MIN = 2048,
};

typedef struct bergy_jwt_algorithm {
    const char *name;
    const char *digest;
    int padding;       /* For RSA. */
    const char *curve; /* For ECDSA, with the size of its numbers. */
    size_t size;
} algorithm;

/* No HMAC: anyone could sign with the public key as its secret. */
static const algorithm ALGORITHMS[] = {
    {"RS256", "SHA256", RSA_PKCS1_PADDING},     {"RS384", "SHA384", RSA_PKCS1_PADDING},
    {"RS512", "SHA512", RSA_PKCS1_PADDING},     {"PS256", "SHA256", RSA_PKCS1_PSS_PADDING},
    {"PS384", "SHA384", RSA_PKCS1_PSS_PADDING}, {"PS512", "SHA512", RSA_PKCS1_PSS_PADDING},
    {"ES256", "SHA256", 0, "P-256", 32},        {"ES384", "SHA384", 0, "P-384", 48},
    {"ES512", "SHA512", 0, "P-521", 66},
};

static bool parse_object(bergy_json **out, bergy_arena *arena, const char *start, const char *end)
{
    bergy_bytes text = {(const uint8_t *)start, (size_t)(end - start)};
    bergy_error ignored;
    return bergy_base64_decode(&text, arena, text) &&
           bergy_json_parse(out, arena, text, &ignored) == BERGY_OK &&
           bergy_json_kind_of(*out) == BERGY_JSON_OBJECT;
}

bergy_status bergy_jwt_parse(bergy_jwt *out, bergy_arena *arena, const char *text, bergy_error *err)
{
    const char *first = strchr(text, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    bergy_json *header;

    *out = (bergy_jwt){0};
    if (!second || strlen(text) > TOKEN_SIZE_MAX || !parse_object(&header, arena, text, first) ||
        !parse_object(&out->claims, arena, first + 1, second) ||
        !bergy_base64_decode(&out->signature, arena, bergy_bytes_of(second + 1)))
        return bergy_fail(err, BERGY_DENIED, "the token is malformed");
    if (bergy_json_get(header, "crit"))
        return bergy_fail(err, BERGY_DENIED, "the token needs an extension (\"crit\")");
    out->signed_part = (bergy_bytes){(const uint8_t *)text, (size_t)(second - text)};
    out->key_id = bergy_json_get_string(header, "kid");
    const char *name = bergy_json_get_string(header, "alg");
    for (size_t i = 0; i < BERGY_COUNT(ALGORITHMS); i++)
        if (bergy_text_equal(name, ALGORITHMS[i].name))
            out->algorithm = &ALGORITHMS[i];
    if (!out->algorithm)
        return bergy_fail(err, BERGY_DENIED, "the token's algorithm \"%.20s\" is not accepted",
                          name ? name : "");
    return BERGY_OK;
}

static bool read_bytes(bergy_bytes *out, bergy_arena *arena, const bergy_json *key,
                       const char *name)
{
    return bergy_base64_decode(out, arena, bergy_json_as_bytes(bergy_json_get(key, name))) &&
           out->size > 0;
}

static void free_number(void *number)
{
    BN_free(number);
}

static bool add_number(OSSL_PARAM_BLD *builder, bergy_arena *arena, const bergy_json *key,
                       const char *name)
{
    bergy_bytes bytes;
    if (!read_bytes(&bytes, arena, key, name))
        return false;
    BIGNUM *number = BN_bin2bn(bytes.data, (int)bytes.size, NULL);
    bergy_arena_defer(arena, free_number, number);
    return number && OSSL_PARAM_BLD_push_BN(builder, name, number);
}

static bool add_point(OSSL_PARAM_BLD *builder, bergy_arena *arena, const bergy_json *key,
                      const char *curve)
{
    bergy_buffer point = {.arena = arena};
    bergy_bytes x;
    bergy_bytes y;
    if (!bergy_text_equal(bergy_json_get_string(key, "crv"), curve) ||
        !read_bytes(&x, arena, key, "x") || !read_bytes(&y, arena, key, "y"))
        return false;
    bergy_buffer_put(&point, POINT_CONVERSION_UNCOMPRESSED);
    bergy_buffer_append(&point, x.data, x.size);
    bergy_buffer_append(&point, y.data, y.size);
    return OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, curve, 0) &&
           OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, point.data,
                                            point.size);
}

/* NULL if it is no key for the algorithm. JWK and OpenSSL name the types, "n" and "e" alike. */
static EVP_PKEY *load_key(bergy_arena *arena, const bergy_json *key, const algorithm *method)
{
    const char *type = method->curve ? "EC" : "RSA";
    if (!bergy_text_equal(bergy_json_get_string(key, "kty"), type))
        return NULL;
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    bool is_whole = builder && (method->curve ? add_point(builder, arena, key, method->curve)
                                              : add_number(builder, arena, key, "n") &&
                                                    add_number(builder, arena, key, "e"));
    OSSL_PARAM *parameters = is_whole ? OSSL_PARAM_BLD_to_param(builder) : NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    EVP_PKEY *loaded = NULL;
    if (parameters && context && EVP_PKEY_fromdata_init(context) == 1)
        EVP_PKEY_fromdata(context, &loaded, EVP_PKEY_PUBLIC_KEY, parameters);
    EVP_PKEY_CTX_free(context);
    OSSL_PARAM_free(parameters);
    OSSL_PARAM_BLD_free(builder);
    return loaded;
}

/* A token has ECDSA's two numbers side by side, and OpenSSL wants DER. Empty on failure. */
static bergy_bytes to_der(bergy_arena *arena, bergy_bytes signature, size_t size)
{
    bergy_bytes result = {0};
    if (signature.size != 2 * size)
        return result;
    ECDSA_SIG *pair = ECDSA_SIG_new();
    BIGNUM *r = BN_bin2bn(signature.data, (int)size, NULL);
    BIGNUM *s = BN_bin2bn(signature.data + size, (int)size, NULL);
    if (!pair || !ECDSA_SIG_set0(pair, r, s))
        abort(); /* Out of memory. */
    uint8_t *der = NULL;
    int der_size = i2d_ECDSA_SIG(pair, &der);
    if (der_size > 0)
        result = bergy_bytes_copy(arena, (bergy_bytes){der, (size_t)der_size});
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    return result;
}

static bool verify(const bergy_jwt *token, bergy_arena *arena, EVP_PKEY *key)
{
    const algorithm *method = token->algorithm;
    bergy_bytes signature =
        method->curve ? to_der(arena, token->signature, method->size) : token->signature;
    if (signature.size == 0 || (!method->curve && EVP_PKEY_get_bits(key) < RSA_BITS_MIN))
        return false;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_PKEY_CTX *settings;
    bool is_valid =
        context &&
        EVP_DigestVerifyInit_ex(context, &settings, method->digest, NULL, NULL, key, NULL) == 1 &&
        (method->curve || EVP_PKEY_CTX_set_rsa_padding(settings, method->padding) == 1) &&
        EVP_DigestVerify(context, signature.data, signature.size, token->signed_part.data,
                         token->signed_part.size) == 1;
    EVP_MD_CTX_free(context);
    return is_valid;
}

static bool allows(const bergy_json *key, const char *name, const char *value)
{
    return !bergy_json_get(key, name) || bergy_text_equal(bergy_json_get_string(key, name), value);
}

bool bergy_jwt_is_signed_by(const bergy_jwt *token, bergy_arena *arena, const bergy_json *keys)
{
    bool is_valid = false;
    for (size_t i = 0; i < bergy_json_size(keys) && !is_valid; i++) {
        const bergy_json *key = bergy_json_at(keys, i);
        if (!allows(key, "use", "sig") || !allows(key, "alg", token->algorithm->name) ||
            (token->key_id && !allows(key, "kid", token->key_id)))
            continue;
        EVP_PKEY *loaded = load_key(arena, key, token->algorithm);
        is_valid = loaded && verify(token, arena, loaded);
        EVP_PKEY_free(loaded);
    }
    /* Or libcurl would find them on this thread, and take them for its own. */
    ERR_clear_error();
    return is_valid;
}
