#include "catalog/identity/secret.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <string.h>

#include "base/system.h"

/* A stored hash is this, the salt, a colon and the key. Other costs need another prefix. */
#define SCHEME "scrypt:32768:8:1:"

enum {
    SCRYPT_COST = 32768,
    SCRYPT_BLOCK_SIZE = 8,
    SCRYPT_MEMORY_MAX = 64 << 20,
    SECRET_SIZE = 16,
    KEY_SIZE = 32,
    PASSWORD_SIZE_MIN = 8,
    PASSWORD_SIZE_MAX = 1024,
};

static const char *hex(bergy_arena *arena, const uint8_t *data, size_t size)
{
    bergy_buffer out = {.arena = arena};
    bergy_buffer_print_hex(&out, (bergy_bytes){data, size});
    return bergy_buffer_text(&out);
}

const char *bergy_secret_new(bergy_arena *arena)
{
    uint8_t secret[SECRET_SIZE];
    bergy_random_fill(secret, sizeof secret);
    return hex(arena, secret, sizeof secret);
}

const char *bergy_secret_digest(bergy_arena *arena, const char *secret)
{
    uint8_t digest[SHA256_DIGEST_LENGTH];
    if (!SHA256((const uint8_t *)secret, strlen(secret), digest))
        abort();
    return hex(arena, digest, sizeof digest);
}

static bergy_status derive(const char **out, bergy_arena *arena, const char *password,
                           const char *salt, bergy_error *err)
{
    uint8_t key[KEY_SIZE];
    if (!EVP_PBE_scrypt(password, strlen(password), (const uint8_t *)salt, strlen(salt),
                        SCRYPT_COST, SCRYPT_BLOCK_SIZE, 1, SCRYPT_MEMORY_MAX, key, sizeof key))
        return bergy_fail(err, BERGY_IO, "OpenSSL cannot hash the password with scrypt");
    *out = bergy_text_format(arena, SCHEME "%s:%s", salt, hex(arena, key, sizeof key));
    return BERGY_OK;
}

bergy_status bergy_password_hash(const char **out, bergy_arena *arena, const char *password,
                                 bergy_error *err)
{
    if (strlen(password) < PASSWORD_SIZE_MIN || strlen(password) > PASSWORD_SIZE_MAX)
        return bergy_fail(err, BERGY_INVALID, "a password has %d to %d bytes", PASSWORD_SIZE_MIN,
                          PASSWORD_SIZE_MAX);
    return derive(out, arena, password, bergy_secret_new(arena), err);
}

bergy_status bergy_password_matches(bool *out, bergy_arena *arena, const char *password,
                                    const char *hash, bergy_error *err)
{
    if (hash && !bergy_text_starts_with(hash, SCHEME))
        return bergy_fail(err, BERGY_UNSUPPORTED, "the password is hashed in an unknown way");
    const char *salt = hash ? hash + strlen(SCHEME) : "none";
    const char *found;
    salt = bergy_text_slice(arena, salt, strcspn(salt, ":"));
    BERGY_TRY(derive(&found, arena, password, salt, err));
    *out = hash && strlen(hash) == strlen(found) && CRYPTO_memcmp(hash, found, strlen(hash)) == 0;
    return BERGY_OK;
}
