#include <signal.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/output.h"

enum {
    EXIT_FAILED = 1,
    EXIT_WRONG_CALL = 2,
};

static bergy_status run(bergy_call *call, int argc, char **argv, bergy_error *err)
{
    call->is_wrong = true;
    BERGY_TRY(bergy_call_parse(call, argc, argv, err));
    BERGY_TRY(bergy_output_check_options(call, err));
    call->is_wrong = false;

    if (bergy_call_has(call, "version"))
        return bergy_output_write(bergy_bytes_of("bergy " BERGY_VERSION "\n"), err);
    if (bergy_call_has(call, "help"))
        return bergy_output_write(bergy_bytes_of(bergy_help(call->arena, call->command)), err);
    if (!call->command) {
        fprintf(stderr, "%s\n", bergy_help(call->arena, NULL));
        return bergy_call_fail(call, err, "no command was given");
    }
    if (bergy_call_has(call, "user") && !call->command->takes_user)
        return bergy_call_fail(call, err, "command %s does not take --user", call->command->name);
    return call->command->run(call, err);
}

int main(int argc, char **argv)
{
    bergy_arena arena;
    bergy_error err;
    bergy_call call = {.arena = &arena};

    /* A closed pipe or a file size limit must fail a write, so that we still clean up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    bergy_arena_init(&arena);
    bergy_status status = run(&call, argc, argv, &err);
    if (status != BERGY_OK)
        bergy_output_error(&err);
    bergy_arena_release(&arena);
    if (status == BERGY_OK)
        return 0;
    return call.is_wrong ? EXIT_WRONG_CALL : EXIT_FAILED;
}
