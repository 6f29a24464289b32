#include "server/identity/passwords.h"

#include <openssl/crypto.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "catalog/identity/secret.h"

enum {
    /* Fixed, so that no flood of names can push a count out. Keys that collide share theirs. */
    SLOT_COUNT = 4096,
    DIGEST_SIZE = 64,
    ACCOUNT_FAILURES_MAX = 10,
    ADDRESS_FAILURES_MAX = 100,
    RENEWABLE_MS = 24 * 60 * 60 * 1000,
};

/* Written under `hashing`. */
typedef struct failures {
    _Atomic int64_t until_us;
    atomic_int count;
} failures;

/* One name from one address. Its attempts take turns, so that parallel ones are all counted. */
typedef struct account {
    pthread_mutex_t lock;
    failures failed;
    /* Trino's clients send the password with every request, and each hash would be slow. */
    char accepted[DIGEST_SIZE];
} account;

struct bergy_passwords {
    const char *key;         /* Random, so that nobody can aim at a slot. */
    pthread_mutex_t hashing; /* Bounds the memory and the cores that logins take. */
    account accounts[SLOT_COUNT];
    failures addresses[SLOT_COUNT];
};

typedef struct attempt {
    bergy_passwords *passwords;
    bergy_arena *arena;
    account *account;
    failures *address;
    const char *password;
    const char *hash;
} attempt;

bergy_passwords *bergy_passwords_new(bergy_arena *arena)
{
    bergy_passwords *self = BERGY_NEW(arena, bergy_passwords);
    self->key = bergy_secret_new(arena);
    pthread_mutex_init(&self->hashing, NULL);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        pthread_mutex_init(&self->accounts[i].lock, NULL);
    return self;
}

static const char *digest(const bergy_passwords *self, bergy_arena *arena, const char *first,
                          const char *second)
{
    return bergy_secret_digest(arena,
                               bergy_text_format(arena, "%s %s %s", self->key, first, second));
}

static size_t slot(const bergy_passwords *self, bergy_arena *arena, const char *address,
                   const char *name)
{
    return strtoul(digest(self, arena, address, name) + DIGEST_SIZE - 8, NULL, 16) % SLOT_COUNT;
}

static int recent(const failures *failed)
{
    return bergy_clock_monotonic_us() < failed->until_us ? failed->count : 0;
}

static void count_failure(failures *failed)
{
    if (recent(failed) == 0) {
        failed->count = 0;
        failed->until_us = bergy_clock_monotonic_us() + (int64_t)BERGY_LOGIN_WINDOW_S * 1000000;
    }
    failed->count++;
}

static bergy_status check_limits(const attempt *self, bergy_error *err)
{
    if (recent(&self->account->failed) < ACCOUNT_FAILURES_MAX &&
        recent(self->address) < ADDRESS_FAILURES_MAX)
        return BERGY_OK;
    return bergy_fail(err, BERGY_LIMIT, "too many logins have failed: try again in a minute");
}

static bergy_status check_hash(const attempt *self, bergy_error *err)
{
    bool matches;
    /* Again, as others from this address may have failed during the wait. */
    BERGY_TRY(check_limits(self, err));
    BERGY_TRY(bergy_password_matches(&matches, self->arena, self->password, self->hash, err));
    if (matches)
        return BERGY_OK;
    count_failure(&self->account->failed);
    count_failure(self->address);
    return bergy_fail(err, BERGY_DENIED, "the user's name or password is wrong");
}

static bergy_status check_in_turn(const attempt *self, bergy_error *err)
{
    const char *offered =
        digest(self->passwords, self->arena, self->hash ? self->hash : "", self->password);
    BERGY_TRY(check_limits(self, err));
    if (CRYPTO_memcmp(offered, self->account->accepted, DIGEST_SIZE) == 0)
        return BERGY_OK;
    pthread_mutex_lock(&self->passwords->hashing);
    bergy_status status = check_hash(self, err);
    pthread_mutex_unlock(&self->passwords->hashing);
    if (status == BERGY_OK)
        memcpy(self->account->accepted, offered, DIGEST_SIZE);
    return status;
}

bergy_status bergy_passwords_check(bergy_identity *out, bergy_passwords *self,
                                   const bergy_request *request, const char *name,
                                   const char *password, bergy_error *err)
{
    bergy_arena *arena = request->arena;
    bergy_catalog *catalog = request->service->catalog;
    const char *address = request->caller.address;
    bergy_principal user;
    bergy_login login = {0};

    BERGY_TRY(bergy_principal_find(&user, catalog, arena, name, err));
    if (user.name && !user.is_role)
        BERGY_TRY(bergy_login_read(&login, catalog, arena, user.id, err));
    attempt current = {
        .passwords = self,
        .arena = arena,
        .account = &self->accounts[slot(self, arena, address, bergy_text_lower(arena, name))],
        .address = &self->addresses[slot(self, arena, address, "")],
        .password = password,
        .hash = login.hash,
    };
    pthread_mutex_lock(&current.account->lock);
    bergy_status status = check_in_turn(&current, err);
    pthread_mutex_unlock(&current.account->lock);
    BERGY_TRY(status);
    *out = (bergy_identity){user.name, user.id, login.generation,
                            .renewable_until_ms = bergy_clock_now_ms() + RENEWABLE_MS};
    return BERGY_OK;
}
