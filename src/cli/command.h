/* What a command is, and what it is given. */
#ifndef BERGY_CLI_COMMAND_H
#define BERGY_CLI_COMMAND_H

#include "base/text.h"

typedef struct bergy_option {
    const char *name;  /* Without its two hyphens. NULL ends a list of options. */
    const char *value; /* What the help calls its value, or NULL if it takes none. */
    const char *help;
    char letter; /* Its short form, or 0. */
} bergy_option;

typedef struct bergy_option_use {
    const bergy_option *option;
    const char *value;
} bergy_option_use;

/** One run of the program. */
typedef struct bergy_call {
    bergy_arena *arena;
    const struct bergy_command *command;
    bergy_strings operands;
    BERGY_VECTOR(bergy_option_use) options;
    bool is_wrong; /* Makes a failure end with exit status 2. */
} bergy_call;

typedef struct bergy_command {
    const char *name;
    const char *operands; /* As the help shows them: "TABLE FILE...". */
    const char *summary;
    size_t min_operands;
    size_t max_operands;
    const bergy_option *options; /* Beside the global ones; or NULL. */
    bergy_status (*run)(bergy_call *call, bergy_error *err);
    bool takes_user; /* All that it does is SQL, so --user can be honoured. */
} bergy_command;

/** The option's last value, or NULL if it was not given. */
const char *bergy_call_value(const bergy_call *call, const char *name);
/** Its values, for an option that may be repeated. */
bergy_strings bergy_call_values(const bergy_call *call, const char *name);
bool bergy_call_has(const bergy_call *call, const char *name);

/** Fail because the command line is wrong, not the data. */
#define bergy_call_fail(call, err, ...) \
    ((call)->is_wrong = true, bergy_fail(err, BERGY_INVALID, __VA_ARGS__))

/* cli/commands.c lists these. */
extern const bergy_command bergy_command_sql;
extern const bergy_command bergy_command_load;
extern const bergy_command bergy_command_scan;
extern const bergy_command bergy_command_plan;
extern const bergy_command bergy_command_branch;
extern const bergy_command bergy_command_tag;
extern const bergy_command bergy_command_log;
extern const bergy_command bergy_command_diff;
extern const bergy_command bergy_command_merge;
extern const bergy_command bergy_command_serve;
extern const bergy_command bergy_command_maintain;
extern const bergy_command bergy_command_user;
extern const bergy_command bergy_command_check;
extern const bergy_command bergy_command_catalog;
extern const bergy_command bergy_command_demo;

#endif
