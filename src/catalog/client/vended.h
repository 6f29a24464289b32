/* Storage that reaches each table with the settings and credentials that a REST catalog gave. */
#ifndef BERGY_CATALOG_CLIENT_VENDED_H
#define BERGY_CATALOG_CLIENT_VENDED_H

#include "catalog/client/client.h"
#include "storage/io.h"

typedef struct bergy_vended bergy_vended;

/** `settings` are the user's own, or NULL, and must live as long as `arena`. */
bergy_vended *bergy_vended_new(bergy_arena *arena, bergy_client *client,
                               const bergy_json *settings);
bergy_io *bergy_vended_io(bergy_vended *vended);

/** Use what the catalog's answer about that table holds. It is asked again before that expires. */
void bergy_vended_accept(bergy_vended *vended, bergy_name table, const bergy_json *reply);

/** The storage is used only while it is held. When nobody does, replaced credentials are freed. */
void bergy_vended_hold(bergy_vended *vended);
void bergy_vended_release(bergy_vended *vended);

#endif
