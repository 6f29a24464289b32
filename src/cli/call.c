/* Reading the command line. Options may stand before or after the command's name. */
#include <string.h>

#include "cli/commands.h"

bergy_strings bergy_call_values(const bergy_call *call, const char *name)
{
    bergy_strings values = {0};
    for (size_t i = 0; i < call->options.count; i++) {
        if (bergy_text_equal(call->options.items[i].option->name, name))
            BERGY_PUSH(call->arena, &values, call->options.items[i].value);
    }
    return values;
}

const char *bergy_call_value(const bergy_call *call, const char *name)
{
    bergy_strings values = bergy_call_values(call, name);
    return values.count > 0 ? values.items[values.count - 1] : NULL;
}

bool bergy_call_has(const bergy_call *call, const char *name)
{
    return bergy_call_values(call, name).count > 0;
}

/* SQL that starts with a comment also starts with two hyphens, but has a space in its "name". */
static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && strcspn(word, "=") <= strcspn(word, " \t\r\n");
}

static const bergy_option *find_in(const bergy_option *options, const char *word)
{
    size_t size = strcspn(word, "=");
    for (const bergy_option *option = options; option && option->name; option++) {
        if (size == 2 && word[1] == option->letter)
            return option;
        if (word[1] == '-' && size == strlen(option->name) + 2 &&
            strncmp(word + 2, option->name, size - 2) == 0)
            return option;
    }
    return NULL;
}

/* With `command` NULL, any command's option will do. */
static const bergy_option *find_option(const bergy_command *command, const char *word)
{
    const bergy_option *option = find_in(bergy_global_options, word);
    for (const bergy_command *const *each = bergy_commands; *each && !option; each++) {
        if (!command || *each == command)
            option = find_in((*each)->options, word);
    }
    return option;
}

static void add_spellings(bergy_strings *out, bergy_arena *arena, const bergy_option *options)
{
    for (const bergy_option *option = options; option && option->name; option++)
        BERGY_PUSH(arena, out, bergy_text_format(arena, "--%s", option->name));
}

static bergy_status refuse_option(bergy_call *call, const char *word, bergy_error *err)
{
    bergy_strings known = {0};
    add_spellings(&known, call->arena, bergy_global_options);
    add_spellings(&known, call->arena, call->command ? call->command->options : NULL);

    const char *name = bergy_text_slice(call->arena, word, strcspn(word, "="));
    bergy_error_set(err, BERGY_INVALID, "unknown option \"%s\"", name);
    return bergy_suggest(err, name, known.items, known.count);
}

/* The index of the first word that is neither an option nor its value; `argc` if there is none. */
static int command_index(int argc, char **argv)
{
    int at = 1;
    while (at < argc && is_option(argv[at])) {
        const bergy_option *option = find_option(NULL, argv[at]);
        if (!option)
            return argc;
        at += option->value && !strchr(argv[at], '=') ? 2 : 1;
    }
    return at < argc ? at : argc;
}

static bergy_status take_command(bergy_call *call, const char *name, bergy_error *err)
{
    bergy_strings known = {0};
    for (const bergy_command *const *command = bergy_commands; *command; command++) {
        if (bergy_text_equal((*command)->name, name)) {
            call->command = *command;
            return BERGY_OK;
        }
        BERGY_PUSH(call->arena, &known, (*command)->name);
    }
    bergy_error_set(err, BERGY_INVALID, "unknown command \"%s\"", name);
    return bergy_suggest(err, name, known.items, known.count);
}

/* Moves `*at` to the option's last word. argv ends with NULL. */
static bergy_status take_option(bergy_call *call, char **argv, int *at, bergy_error *err)
{
    const char *word = argv[*at];
    const bergy_option *option = find_option(call->command, word);
    if (!option)
        return refuse_option(call, word, err);

    const char *equals = strchr(word, '=');
    const char *value = equals ? equals + 1 : NULL;
    if (value && !option->value)
        return bergy_fail(err, BERGY_INVALID, "option --%s takes no value", option->name);
    if (!value && option->value)
        value = argv[++*at];
    if (!value && option->value)
        return bergy_fail(err, BERGY_INVALID, "option --%s needs a value", option->name);
    BERGY_PUSH(call->arena, &call->options, (bergy_option_use){option, value});
    return BERGY_OK;
}

static bergy_status check_operands(const bergy_call *call, bergy_error *err)
{
    const bergy_command *command = call->command;
    if (!command || bergy_call_has(call, "help") || bergy_call_has(call, "version"))
        return BERGY_OK;
    if (call->operands.count < command->min_operands)
        return bergy_fail(err, BERGY_INVALID, "%s needs %s", command->name, command->operands);
    if (call->operands.count > command->max_operands)
        return bergy_fail(err, BERGY_INVALID, "unexpected argument \"%s\"",
                          call->operands.items[command->max_operands]);
    return BERGY_OK;
}

bergy_status bergy_call_parse(bergy_call *call, int argc, char **argv, bergy_error *err)
{
    int name_at = command_index(argc, argv);
    if (name_at < argc)
        BERGY_TRY(take_command(call, argv[name_at], err));

    bool takes_options = true;
    for (int at = 1; at < argc; at++) {
        if (takes_options && bergy_text_equal(argv[at], "--"))
            takes_options = false;
        else if (takes_options && is_option(argv[at]))
            BERGY_TRY(take_option(call, argv, &at, err));
        else if (at != name_at)
            BERGY_PUSH(call->arena, &call->operands, argv[at]);
    }
    return check_operands(call, err);
}
