#include "cli/commands.h"

const bergy_command *const bergy_commands[] = {
    &bergy_command_sql,
    &bergy_command_load,
    &bergy_command_scan,
    &bergy_command_plan,
    &bergy_command_branch,
    &bergy_command_tag,
    &bergy_command_log,
    &bergy_command_diff,
    &bergy_command_merge,
    &bergy_command_serve,
    &bergy_command_maintain,
    &bergy_command_user,
    &bergy_command_check,
    &bergy_command_catalog,
    &bergy_command_demo,
    /* The end of the list. */
    NULL,
};

const bergy_option bergy_global_options[] = {
    {"lake", "DIR", "the lake's folder (default: $BERGY_LAKE, else ./lake)"},
    {"catalog", "URL", "postgresql://..., or a REST catalog's http(s)://... (default: SQLite)"},
    {"warehouse", "LOCATION", "where new tables go, such as s3://BUCKET/PATH; it is remembered"},
    {"ref", "NAME", "the catalog's branch or tag to use (default: main)"},
    {"user", "NAME", "run with this user's rights (default: an administrator's)"},
    {"format", "FORMAT", "table (default), csv, json or jsonl"},
    {"spreadsheet", NULL, "with csv: mark the encoding, and keep text from being run as formulas"},
    {"help", NULL, "show this help", 'h'},
    {"version", NULL, "show the version"},
    {NULL},
};

static void print_options(bergy_buffer *out, const char *title, const bergy_option *options)
{
    bergy_buffer_printf(out, "\n%s:\n", title);
    for (const bergy_option *option = options; option->name; option++) {
        const char *letter =
            option->letter ? bergy_text_format(out->arena, "-%c, ", option->letter) : "";
        const char *usage = bergy_text_format(out->arena, "%s--%s %s", letter, option->name,
                                              option->value ? option->value : "");
        bergy_buffer_printf(out, "  %-26s %s\n", usage, option->help);
    }
}

static const char *usage_of(bergy_arena *arena, const bergy_command *command)
{
    if (!command->operands)
        return command->name;
    return bergy_text_format(arena, "%s %s", command->name, command->operands);
}

static void print_commands(bergy_buffer *out)
{
    bergy_buffer_print(out, "usage: bergy COMMAND [OPTION...]\n\n"
                            "An Apache Iceberg lakehouse in one program. "
                            "`bergy COMMAND --help` tells more.\n\nCommands:\n");
    for (const bergy_command *const *command = bergy_commands; *command; command++)
        bergy_buffer_printf(out, "  %-26s %s\n", usage_of(out->arena, *command),
                            (*command)->summary);
}

const char *bergy_help(bergy_arena *arena, const bergy_command *command)
{
    bergy_buffer out = {.arena = arena};
    if (command)
        bergy_buffer_printf(&out, "usage: bergy %s [OPTION...]\n\n  %s\n", usage_of(arena, command),
                            command->summary);
    else
        print_commands(&out);
    if (command && command->options)
        print_options(&out, "Options", command->options);
    print_options(&out, "Options of every command", bergy_global_options);
    return bergy_buffer_text(&out);
}
