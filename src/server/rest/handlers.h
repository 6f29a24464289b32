/* The handlers that routes.c lists, and what tables and views share. */
#ifndef BERGY_SERVER_REST_HANDLERS_H
#define BERGY_SERVER_REST_HANDLERS_H

#include "server/rest/call.h"

/* listing.c */
bergy_rest_handler bergy_rest_list_namespaces;
bergy_rest_handler bergy_rest_list_tables;
bergy_rest_handler bergy_rest_list_views;

/* namespaces.c */
bergy_rest_handler bergy_rest_create_namespace;
bergy_rest_handler bergy_rest_load_namespace;
bergy_rest_handler bergy_rest_change_namespace;

/* objects.c */
bergy_rest_handler bergy_rest_drop;
bergy_rest_handler bergy_rest_rename_table;
bergy_rest_handler bergy_rest_rename_view;
/** The body's location, if it is allowed, or else a new one for `name`. */
bergy_status bergy_rest_new_location(const char **out, bergy_rest_call *call, bergy_name name,
                                     bergy_error *err);
/** The requirements and updates in `json`, whose identifier, if it has one, must be `name`. */
bergy_status bergy_rest_read_change(bergy_change **out, bergy_rest_call *call,
                                    const bergy_json *json, bergy_name name, bergy_error *err);
/** The body's "metadata-location", if it is allowed, and the text of that file. */
bergy_status bergy_rest_read_metadata_file(const char **file, bergy_bytes *text,
                                           bergy_rest_call *call, bergy_error *err);
/** Start a 200 for the metadata in `file`. Print that into the result, and then a `}`. */
bergy_buffer *bergy_rest_begin_metadata(bergy_rest_call *call, const char *file,
                                        const bergy_json *config);

/* tables.c */
bergy_rest_handler bergy_rest_create_table;
bergy_rest_handler bergy_rest_register_table;
bergy_rest_handler bergy_rest_unregister_table;
bergy_rest_handler bergy_rest_commit_table;
bergy_rest_handler bergy_rest_commit_transaction;

/* table_answers.c */
bergy_rest_handler bergy_rest_load_table;
bergy_rest_handler bergy_rest_answer_table;
bergy_rest_handler bergy_rest_answer_unregistered;
bergy_rest_handler bergy_rest_report_metrics;

/* views.c */
bergy_rest_handler bergy_rest_create_view;
bergy_rest_handler bergy_rest_register_view;
bergy_rest_handler bergy_rest_commit_view;
bergy_rest_handler bergy_rest_load_view;

#endif
