/* SHOW GRANTS and SHOW ROLES. */
#include "base/map.h"
#include "catalog/refs.h"
#include "sql/access/statements.h"
#include "sql/access/syntax.h"
#include "sql/catalog/listing.h"

typedef struct listing {
    bergy_statement *statement;
    bergy_values *values;
    const char *only; /* The id of the one grantee to show, or NULL. */
    bergy_principals principals;
    bergy_map items; /* By key. */
} listing;

/* NULL for one that has been dropped. */
static const char *kind_of(const listing *self, const char *id)
{
    for (size_t i = 0; i < self->principals.count; i++)
        if (bergy_text_equal(self->principals.items[i].id, id))
            return bergy_principal_kind_name(self->principals.items[i].is_role);
    return bergy_text_starts_with(id, BERGY_EXTERNAL_ID_PREFIX) ? "external user" : NULL;
}

/* Callers see what they hold, and all the grants on what they own. */
static void add_row(listing *self, const bergy_grant *grant, const char *privilege,
                    const char *kind, const char *name, bool is_owned)
{
    const char *grantee_kind = kind_of(self, grant->id);
    if (!grantee_kind || (self->only && !bergy_text_equal(self->only, grant->id)) ||
        (!is_owned && !bergy_access_holds(self->statement->access, grant->id)))
        return;
    bergy_cell row[] = {bergy_cell_text(grant->name), bergy_cell_text(grantee_kind),
                        bergy_cell_text(privilege), bergy_cell_text(kind), bergy_cell_text(name)};
    bergy_values_add(self->values, row);
}

static bergy_status add_securable(listing *self, bergy_securable on, bergy_error *err)
{
    bergy_statement *statement = self->statement;
    const char *key = bergy_rules_key(statement->arena, on);
    const bergy_item *item = bergy_map_get(&self->items, bergy_bytes_of(key));
    bergy_rules rules;
    bool is_owned;
    BERGY_TRY(bergy_rules_decode(&rules, statement->arena, item ? item : &(bergy_item){key}, err));
    BERGY_TRY(bergy_access_decide(&is_owned, statement->access, on, BERGY_MAY_OWN, err));
    const char *kind = bergy_securable_kind(on);
    const char *name = bergy_securable_name(statement->arena, statement->catalog, on);
    if (rules.owner.id)
        add_row(self, &rules.owner, bergy_privilege_name(BERGY_MAY_OWN), kind, name, is_owned);
    for (size_t i = 0; i < rules.grants.count; i++) {
        const bergy_grant *grant = &rules.grants.items[i];
        for (unsigned bit = 1; bit <= grant->privileges; bit <<= 1)
            if (grant->privileges & bit)
                add_row(self, grant, bergy_privilege_name(bit), kind, name, is_owned);
    }
    return BERGY_OK;
}

static bergy_status add_memberships(listing *self, bergy_error *err)
{
    bergy_statement *statement = self->statement;
    for (size_t i = 0; i < self->principals.count; i++) {
        const bergy_principal *member = &self->principals.items[i];
        bergy_principals roles = {0};
        BERGY_TRY(bergy_principal_add_direct_roles(&roles, statement->catalog, statement->arena,
                                                   member, err));
        for (size_t r = 0; r < roles.count; r++)
            add_row(self, &(bergy_grant){member->id, member->name}, "MEMBER", "role",
                    roles.items[r].name, bergy_access_is_administrator(statement->access));
    }
    return BERGY_OK;
}

static bergy_status add_everything(listing *self, bergy_error *err)
{
    static const bergy_object_kind kinds[] = {BERGY_OBJECT_NAMESPACE, BERGY_OBJECT_MEMBER};
    bergy_statement *statement = self->statement;
    bergy_refs refs;
    BERGY_TRY(add_memberships(self, err));
    BERGY_TRY(add_securable(self, BERGY_ON_CATALOG, err));
    BERGY_TRY(bergy_ref_list(&refs, statement->catalog, statement->arena, err));
    for (size_t i = 0; i < refs.count; i++)
        BERGY_TRY(add_securable(self, BERGY_ON_REF(refs.items[i].name), err));
    for (size_t k = 0; k < BERGY_COUNT(kinds); k++) {
        bergy_objects objects;
        BERGY_TRY(bergy_txn_list_all(&objects, statement->txn, (bergy_name){0}, kinds[k], err));
        for (size_t i = 0; i < objects.count; i++)
            BERGY_TRY(add_securable(self, BERGY_ON_OBJECT(statement->txn, objects.items[i]), err));
    }
    return BERGY_OK;
}

static bergy_status open_listing(listing *self, bergy_error *err)
{
    bergy_statement *statement = self->statement;
    bergy_items items;
    self->values =
        BERGY_LISTING(statement, "grantee", "grantee_kind", "privilege", "object_kind", "object");
    BERGY_TRY(bergy_principal_list(&self->principals, statement->catalog, statement->arena, err));
    BERGY_TRY(bergy_item_list(&items, bergy_catalog_store(statement->catalog), statement->arena,
                              (bergy_item_range){BERGY_RULES_KIND}, err));
    for (size_t i = 0; i < items.count; i++)
        bergy_map_put(&self->items, bergy_bytes_of(items.items[i].key), &items.items[i]);
    return BERGY_OK;
}

bergy_status bergy_sql_show_grants(bergy_statement *statement, bergy_error *err)
{
    bergy_parser *parser = statement->parser;
    listing self = {statement, .items = {.arena = statement->arena}};
    bergy_securable on;
    bergy_principal grantee = {0};
    BERGY_TRY(bergy_parser_expect(parser, "SHOW GRANTS", err));
    bool has_securable = bergy_parser_accept(parser, "ON");
    if (has_securable)
        BERGY_TRY(bergy_sql_parse_securable(&on, statement, err));
    if (bergy_parser_accept(parser, "TO") || bergy_parser_accept(parser, "FOR"))
        BERGY_TRY(bergy_sql_parse_principal(&grantee, statement, err));
    BERGY_TRY(bergy_parser_expect_end(parser, err));
    self.only = grantee.id;
    BERGY_TRY(open_listing(&self, err));
    BERGY_TRY(has_securable ? add_securable(&self, on, err) : add_everything(&self, err));
    bergy_statement_return(statement, self.values);
    return BERGY_OK;
}

bergy_status bergy_sql_show_roles(bergy_statement *statement, bergy_error *err)
{
    bergy_principals all;
    BERGY_TRY(bergy_parser_expect(statement->parser, "SHOW ROLES", err));
    BERGY_TRY(bergy_parser_expect_end(statement->parser, err));
    BERGY_TRY(bergy_principal_list(&all, statement->catalog, statement->arena, err));
    bergy_values *values = BERGY_LISTING(statement, "role");
    bool sees_all = bergy_access_is_administrator(statement->access);
    for (size_t i = 0; i < all.count; i++) {
        bergy_cell name = bergy_cell_text(all.items[i].name);
        if (all.items[i].is_role &&
            (sees_all || bergy_access_holds(statement->access, all.items[i].id)))
            bergy_values_add(values, &name);
    }
    bergy_statement_return(statement, values);
    return BERGY_OK;
}
