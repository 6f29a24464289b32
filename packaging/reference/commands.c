/* Prints the program's command table as JSON, for generate.py. */
#include <jansson.h>
#include <stdio.h>

#include "cli/commands.h"

static json_t *describe_options(const bergy_option *options)
{
    json_t *list = json_array();
    for (const bergy_option *option = options; option && option->name; option++) {
        const char letter[] = {option->letter, '\0'};
        json_array_append_new(list, json_pack("{ss ss ss ss}", "name", option->name, "value",
                                              option->value ? option->value : "", "help",
                                              option->help, "letter", letter));
    }
    return list;
}

static json_t *describe_command(const bergy_command *command)
{
    return json_pack("{ss ss ss so}", "name", command->name, "operands",
                     command->operands ? command->operands : "", "summary", command->summary,
                     "options", describe_options(command->options));
}

int main(void)
{
    json_t *commands = json_array();
    for (const bergy_command *const *command = bergy_commands; *command; command++)
        json_array_append_new(commands, describe_command(*command));
    json_t *table = json_pack("{ss so so}", "version", BERGY_VERSION, "commands", commands,
                              "options", describe_options(bergy_global_options));
    bool has_failed = json_dumpf(table, stdout, 0) != 0 || fflush(stdout) != 0;
    json_decref(table);
    return has_failed;
}
