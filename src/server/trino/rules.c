/*
 * GET /trino-rules/SECRET: the grants and policies of main, as the rules of one Trino catalog.
 * Trino denies what no rule matches, so whatever cannot be said exactly is left out.
 */
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/access/policy.h"
#include "catalog/access/principal.h"
#include "engine/quote.h"
#include "server/http.h"

#define SECRET_VARIABLE "BERGY_TRINO_RULES_SECRET"

enum {
    SECRET_SIZE_MIN = 32,
};

typedef struct writer {
    bergy_arena *arena;
    bergy_txn *txn;
    bergy_objects relations;
    bergy_json *document;
    bergy_access *access; /* Of the user whose rules are being written. */
    bool may_write;       /* To main. */
    bool is_bound;        /* By any policy so far. */
} writer;

/* A regular expression for just that text. */
static const char *pattern_of(bergy_arena *arena, const char *text)
{
    bergy_buffer out = {.arena = arena};
    for (; *text; text++) {
        if (strchr("\\.[]{}()*+?^$|", *text))
            bergy_buffer_put(&out, '\\');
        bergy_buffer_put(&out, (uint8_t)*text);
    }
    return bergy_buffer_text(&out);
}

static bergy_json *add_rule(writer *self, const char *section)
{
    bergy_json *rule = bergy_json_push_object(bergy_json_get(self->document, section));
    bergy_json_set_string(rule, "user", pattern_of(self->arena, bergy_access_user(self->access)));
    return rule;
}

static void add_administrator(writer *self)
{
    static const char *const all[] = {"SELECT", "INSERT",    "UPDATE",
                                      "DELETE", "OWNERSHIP", "GRANT_SELECT"};
    bergy_json *privileges = bergy_json_set_array(add_rule(self, "tables"), "privileges");
    for (size_t i = 0; i < BERGY_COUNT(all); i++)
        bergy_json_push_string(privileges, all[i]);
    bergy_json_set_bool(add_rule(self, "schemas"), "owner", true);
    bergy_json_push_string(bergy_json_set_array(add_rule(self, "functions"), "privileges"),
                           "EXECUTE");
    bergy_json_push_string(bergy_json_set_array(add_rule(self, "procedures"), "privileges"),
                           "EXECUTE");
}

/* Past the literal or quoted name that starts at `at`. */
static const char *skip_quoted(const char *at)
{
    const char *end = at;
    while (*end == *at) {
        const char *close = strchr(end + 1, *at);
        end = close ? close + 1 : end + strlen(end);
    }
    return end;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* If `at` is the argument list of has_role, print its value and return its end. Otherwise NULL. */
static const char *print_role(bergy_buffer *out, const writer *self, const char *at)
{
    at = skip_space(at);
    if (*at != '(' || *(at = skip_space(at + 1)) != '\'')
        return NULL;
    const char *end = skip_quoted(at);
    if (*skip_space(end) != ')')
        return NULL;
    const char *role = bergy_text_slice(self->arena, at, (size_t)(end - at));
    bergy_strings roles = bergy_access_roles(self->access);
    bool is_held = false;
    for (size_t i = 0; i < roles.count; i++)
        is_held |=
            bergy_text_equal_folded(role, bergy_quote_text(self->arena, "%L", roles.items[i]));
    bergy_buffer_print(out, is_held ? "(true)" : "(false)");
    return skip_space(end) + 1;
}

/* Trino does not know our roles, so each has_role() is replaced by its value. */
static const char *settle_roles(const writer *self, const char *sql)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    bergy_buffer out = {.arena = self->arena};
    while (*sql) {
        size_t size = strchr("'\"", *sql) ? (size_t)(skip_quoted(sql) - sql) : strspn(sql, word);
        const char *token = bergy_text_slice(self->arena, sql, size ? size : 1);
        const char *end = NULL;
        sql += strlen(token);
        if (bergy_text_equal_folded(token, "has_role"))
            end = print_role(&out, self, sql);
        if (end)
            sql = end;
        else
            bergy_buffer_print(&out, token);
    }
    return bergy_buffer_text(&out);
}

/* Trino takes one entry for each name. The first stands. */
static void add_column(bergy_json *columns, bergy_arena *arena, const char *name, const char *mask)
{
    name = bergy_text_lower(arena, name);
    for (size_t i = 0; i < bergy_json_size(columns); i++)
        if (bergy_text_equal(bergy_json_get_string(bergy_json_at(columns, i), "name"), name))
            return;
    bergy_json *column = bergy_json_push_object(columns);
    bergy_json_set_string(column, "name", name);
    if (mask)
        bergy_json_set_string(column, "mask", mask);
    else
        bergy_json_set_bool(column, "allow", false);
}

static bool is_ascii(const char *text)
{
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

/*
 * Trino goes by names, and time travel brings old ones back. So the other names that a masked
 * column has had are denied. False if we cannot tell how Trino would spell one in lower case.
 */
static bool deny_old_names(bergy_json *columns, writer *self, const bergy_metadata *table,
                           const bergy_policy_column *masked)
{
    bergy_strings names = bergy_policy_column_of(self->arena, table, masked->id).names;
    const bergy_field *now = bergy_type_field(table->schema->root, masked->id);
    for (size_t i = 0; i < names.count; i++) {
        if (!is_ascii(names.items[i]))
            return false;
        if (!now || !bergy_text_equal_folded(now->name, names.items[i]))
            add_column(columns, self->arena, names.items[i], NULL);
    }
    return true;
}

/* False if the table must be denied. */
static bool set_policy(bergy_json *rule, writer *self, const bergy_policy *policy,
                       const bergy_metadata *table)
{
    bergy_policy_spelling spelling = {
        .user = bergy_quote_text(self->arena, "%L", bergy_access_user(self->access))};
    bergy_policy_texts texts =
        bergy_policy_print(self->arena, policy, table, table->schema->root, spelling);
    bergy_json *columns = bergy_json_set_array(rule, "columns");
    /* These show partition values. */
    add_column(columns, self->arena, "$path", NULL);
    add_column(columns, self->arena, "$partition", NULL);
    for (size_t i = 0; i < policy->rules.count; i++)
        if (policy->rules.items[i].masked.id &&
            !deny_old_names(columns, self, table, &policy->rules.items[i].masked))
            return false;
    for (size_t i = 0; i < texts.count; i++) {
        bergy_policy_text text = texts.items[i];
        const char *sql = text.sql ? settle_roles(self, text.sql) : NULL;
        if (text.masked)
            add_column(columns, self->arena, text.masked->name, sql ? sql : "NULL");
        else if (sql)
            bergy_json_set_string(rule, "filter", sql);
        else
            return false;
    }
    return true;
}

static bergy_status add_writes(bergy_json *privileges, writer *self, const bergy_object *table,
                               bergy_error *err)
{
    static const struct {
        unsigned needs;
        const char *name;
    } writes[] = {
        {BERGY_MAY_INSERT, "INSERT"}, {BERGY_MAY_UPDATE, "UPDATE"}, {BERGY_MAY_DELETE, "DELETE"}};
    for (size_t i = 0; i < BERGY_COUNT(writes); i++) {
        bool is_held;
        BERGY_TRY(bergy_access_decide(&is_held, self->access, BERGY_ON_OBJECT(self->txn, table),
                                      writes[i].needs, err));
        if (is_held)
            bergy_json_push_string(privileges, writes[i].name);
    }
    return BERGY_OK;
}

/* Trino folds names to lower case, and reads "." and "$" in them as separators. */
static bool is_nameable(bergy_arena *arena, bergy_name name)
{
    for (size_t i = 0; i < name.count; i++)
        if (strpbrk(name.parts[i], ".$") ||
            !bergy_text_equal(name.parts[i], bergy_text_lower(arena, name.parts[i])))
            return false;
    return name.count == 2;
}

static bergy_status add_relation(writer *self, const bergy_object *object, bergy_error *err)
{
    const bergy_policy *policy;
    const bergy_metadata *table;
    bool may_read;
    BERGY_TRY(bergy_policy_binding(&policy, self->arena, self->access, self->txn, object, err));
    self->is_bound |= policy != NULL;
    BERGY_TRY(bergy_access_decide(&may_read, self->access, BERGY_ON_OBJECT(self->txn, object),
                                  BERGY_MAY_SELECT, err));
    if (!may_read || !is_nameable(self->arena, object->name))
        return BERGY_OK;
    bergy_json *rule = add_rule(self, "tables");
    bergy_json_set_string(rule, "schema", pattern_of(self->arena, object->name.parts[0]));
    bergy_json_set_string(rule, "table", pattern_of(self->arena, object->name.parts[1]));
    bergy_json *privileges = bergy_json_set_array(rule, "privileges");
    if (policy) {
        BERGY_TRY(bergy_txn_load_table(&table, self->txn, object->name, err));
        may_read = set_policy(rule, self, policy, table);
    }
    if (may_read)
        bergy_json_push_string(privileges, "SELECT");
    /* Trino does not check that written rows pass a filter. */
    if (policy || !self->may_write || object->kind != BERGY_OBJECT_TABLE)
        return BERGY_OK;
    return add_writes(privileges, self, object, err);
}

static bergy_status add_relations(writer *self, bergy_object_kind kind, bergy_error *err)
{
    for (size_t i = 0; i < self->relations.count; i++)
        if (self->relations.items[i]->kind == kind)
            BERGY_TRY(add_relation(self, self->relations.items[i], err));
    return BERGY_OK;
}

static bergy_status add_user(writer *self, bergy_arena *scratch, const char *name, bergy_error *err)
{
    bergy_caller caller = {name, .origin = "trino-rules"};
    BERGY_TRY(
        bergy_access_open(&self->access, scratch, bergy_txn_catalog(self->txn), &caller, err));
    if (bergy_access_is_administrator(self->access)) {
        add_administrator(self);
        return BERGY_OK;
    }
    self->is_bound = false;
    BERGY_TRY(bergy_access_decide(&self->may_write, self->access, BERGY_ON_REF(BERGY_MAIN_BRANCH),
                                  BERGY_MAY_WRITE, err));
    BERGY_TRY(add_relations(self, BERGY_OBJECT_TABLE, err));
    /* Within a view, Trino applies the owner's filters in place of the caller's. */
    return self->is_bound ? BERGY_OK : add_relations(self, BERGY_OBJECT_VIEW, err);
}

static bergy_status write_rules(writer *self, bergy_catalog *catalog, bergy_error *err)
{
    /* A section that is absent would allow everything. */
    static const char *const sections[] = {"schemas", "tables", "functions", "procedures"};
    bergy_principals principals;
    for (size_t i = 0; i < BERGY_COUNT(sections); i++)
        bergy_json_set_array(self->document, sections[i]);
    BERGY_TRY(
        bergy_txn_begin(&self->txn, catalog, &(bergy_txn_options){.is_read_only = true}, err));
    BERGY_TRY(bergy_txn_list_all(&self->relations, self->txn, (bergy_name){0},
                                 BERGY_OBJECT_RELATION, err));
    BERGY_TRY(bergy_principal_list(&principals, catalog, self->arena, err));
    for (size_t i = 0; i < principals.count; i++) {
        if (principals.items[i].is_role)
            continue;
        bergy_arena scratch;
        bergy_arena_init(&scratch);
        bergy_status status = add_user(self, &scratch, principals.items[i].name, err);
        bergy_arena_release(&scratch);
        BERGY_TRY(status);
    }
    return BERGY_OK;
}

static bool knows(bergy_request *request, const char *secret)
{
    return secret && bergy_request_match(request, 0, "trino-rules/*") &&
           strlen(request->captures.items[0]) == strlen(secret) &&
           CRYPTO_memcmp(request->captures.items[0], secret, strlen(secret)) == 0;
}

static void handle(bergy_response *response, bergy_request *request, void *secret)
{
    writer self = {request->arena, .document = bergy_json_object(request->arena)};
    bergy_error err;
    request->target = "/trino-rules/***";
    if (!knows(request, secret) || !bergy_text_equal(request->method, "GET"))
        bergy_response_error(response, 404, "NotFoundException", "there are no rules at this URL");
    else if (write_rules(&self, request->service->catalog, &err) != BERGY_OK)
        bergy_response_error(response, 500, "ServiceFailureException", err.message);
    else
        bergy_response_json(response, 200, self.document);
    bergy_response_header(response, "Cache-Control", "no-store");
    bergy_txn_free(self.txn);
}

static bergy_status open_api(void **state, bergy_arena *arena, const bergy_service *service,
                             bergy_error *err)
{
    const char *secret = getenv(SECRET_VARIABLE);
    (void)service;
    if (secret && strlen(secret) < SECRET_SIZE_MIN)
        return bergy_fail(err, BERGY_INVALID, SECRET_VARIABLE " must have at least %d characters",
                          SECRET_SIZE_MIN);
    *state = bergy_text_copy(arena, secret);
    return BERGY_OK;
}

const bergy_api bergy_api_trino_rules = {open_api, handle, .is_public = true};
