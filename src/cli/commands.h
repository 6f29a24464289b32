/* The program's commands and global options, and their help. */
#ifndef BERGY_CLI_COMMANDS_H
#define BERGY_CLI_COMMANDS_H

#include "cli/command.h"

/** Ends with NULL. */
extern const bergy_command *const bergy_commands[];
extern const bergy_option bergy_global_options[];

/** Fill `call` from the program's arguments. Its command is NULL if they name none. */
bergy_status bergy_call_parse(bergy_call *call, int argc, char **argv, bergy_error *err);

/** Of one command, or of the program for NULL. */
const char *bergy_help(bergy_arena *arena, const bergy_command *command);

#endif
