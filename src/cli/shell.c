#include "cli/shell.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/complete.h"
#include "cli/lake.h"
#include "cli/output.h"
#include "cli/script.h"
#include "cli/watch.h"
#include "sql/users/statements.h"

enum {
    HISTORY_SIZE = 2000,
    MATCHES_SHOWN = 60,
};

#define HELP                                                                             \
    "End a statement with a semicolon. Tab completes, Ctrl-R searches the history,\n"    \
    "Ctrl-C cancels the statement, and Ctrl-D or \"exit\" leaves. To look around, try\n" \
    "SHOW SCHEMAS; SHOW TABLES; DESCRIBE t; SELECT * FROM t.snapshots;"

typedef struct shell {
    const bergy_call *call;
    bergy_session *session;
    EditLine *editor;
    History *history;
    const char *history_path; /* Or NULL. */
    bergy_buffer pending;     /* The lines of a statement that has not ended. */
} shell;

static shell *shell_of(EditLine *editor)
{
    shell *self = NULL;
    el_get(editor, EL_CLIENTDATA, &self);
    return self;
}

static char *prompt(EditLine *editor)
{
    const shell *self = shell_of(editor);
    if (self->pending.size > 0)
        return "  ...> ";
    return bergy_session_in_transaction(self->session) ? "bergy*> " : "bergy> ";
}

static unsigned char apply_completion(EditLine *editor, bergy_arena *arena, const char *line,
                                      bergy_completion found)
{
    if (!found.text)
        return CC_ERROR;
    if (found.matches.count > 1 && strlen(found.text) == found.replaced) {
        size_t shown = found.matches.count < MATCHES_SHOWN ? found.matches.count : MATCHES_SHOWN;
        bergy_output_status("\n%s%s", bergy_text_join(arena, found.matches.items, shown, "  "),
                            shown < found.matches.count ? "  ..." : "");
        return CC_REDISPLAY;
    }
    el_deletestr(editor, (int)mbstowcs(NULL, line + strlen(line) - found.replaced, 0));
    el_insertstr(editor, found.text);
    return CC_REFRESH;
}

static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    bergy_arena arena;
    bergy_arena_init(&arena);

    const LineInfo *info = el_line(editor);
    const char *line =
        bergy_text_slice(&arena, info->buffer, (size_t)(info->cursor - info->buffer));
    unsigned char outcome = CC_REFRESH;
    if (*line == '\0' || strchr(" ,(", line[strlen(line) - 1])) {
        /* A tab in pasted text is white space. */
        el_insertstr(editor, " ");
    } else {
        bergy_strings words = {0};
        bergy_session_completions(&words, &arena, shell_of(editor)->session);
        outcome = apply_completion(editor, &arena, line, bergy_complete(&arena, line, words));
    }
    bergy_arena_release(&arena);
    return outcome;
}

static const char *history_path(bergy_arena *arena)
{
    const char *chosen = getenv("BERGY_HISTORY");
    const char *home = getenv("HOME");
    if (chosen)
        return *chosen ? chosen : NULL;
    return home ? bergy_text_format(arena, "%s/.bergy_history", home) : NULL;
}

static void configure(shell *self)
{
    HistEvent event;
    history(self->history, &event, H_SETSIZE, HISTORY_SIZE);
    history(self->history, &event, H_SETUNIQUE, 1);
    if (self->history_path)
        history(self->history, &event, H_LOAD, self->history_path);

    el_set(self->editor, EL_CLIENTDATA, self);
    el_set(self->editor, EL_EDITOR, "emacs");
    el_set(self->editor, EL_SIGNAL, 1);
    el_set(self->editor, EL_PROMPT, prompt);
    el_set(self->editor, EL_HIST, history, self->history);
    /* The narrow form of this call leaks its copies of the two strings. */
    el_wset(self->editor, EL_ADDFN, L"complete", L"Complete a keyword or a name", complete);
    el_set(self->editor, EL_BIND, "^I", "complete", NULL);
    el_set(self->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(self->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(self->editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
    el_source(self->editor, NULL);
}

static void run_pending(shell *self)
{
    bergy_error err;
    HistEvent event;

    while (self->pending.size > 0 && self->pending.data[self->pending.size - 1] == '\n')
        self->pending.size--;
    const char *text = bergy_buffer_text(&self->pending);
    if (*text)
        history(self->history, &event, H_ENTER, bergy_sql_hide_password(self->call->arena, text));
    if (self->history_path)
        history(self->history, &event, H_SAVE, self->history_path);
    if (bergy_call_script(self->call, self->session, text, true, &err) != BERGY_OK)
        bergy_output_error(&err);
    self->pending.size = 0;
}

static bool is_word(const char *line, const char *word)
{
    line += strspn(line, " \t");
    size_t size = strlen(word);
    return strncasecmp(line, word, size) == 0 && line[size + strspn(line + size, " ;\n")] == '\0';
}

/* False when the user leaves. */
static bool take_line(shell *self)
{
    int size;
    const char *line = el_gets(self->editor, &size);
    if (!line) {
        bool was_interrupted = size < 0 && errno == EINTR;
        bergy_output_status("%s", was_interrupted ? "^C" : "");
        if (!was_interrupted && self->pending.size > 0)
            bergy_output_status("the last statement had no semicolon, and was not run");
        self->pending.size = 0;
        return was_interrupted;
    }
    bool is_first = self->pending.size == 0;
    if (is_first && (is_word(line, "exit") || is_word(line, "quit") || is_word(line, "\\q")))
        return false;
    if (is_first && is_word(line, "help")) {
        bergy_output_status(HELP);
        return true;
    }
    bergy_buffer_print(&self->pending, line);
    if (bergy_script_is_complete(bergy_buffer_text(&self->pending)))
        run_pending(self);
    return true;
}

/* Its only effect is to break off the read at the prompt. */
static void on_interrupt(int number)
{
    (void)number;
}

bergy_status bergy_shell_run(const bergy_call *call, bergy_session *session, bergy_error *err)
{
    /* libedit drops the letters that the locale lacks, and our text is always UTF-8. */
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "");

    shell self = {
        .call = call,
        .session = session,
        .editor = el_init("bergy", stdin, stderr, stderr),
        .history = history_init(),
        .history_path = history_path(call->arena),
        .pending.arena = call->arena,
    };
    if (!self.editor || !self.history)
        return bergy_fail(err, BERGY_IO, "cannot set up the terminal");
    configure(&self);
    bergy_watch_stop();
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);

    bergy_output_status("Bergy " BERGY_VERSION " on \"%s\". Type \"help\" for help.",
                        bergy_call_lake(call));
    while (take_line(&self))
        continue;
    if (bergy_session_in_transaction(session))
        bergy_output_status("the transaction has no COMMIT, and was rolled back");
    el_end(self.editor);
    history_end(self.history);
    return BERGY_OK;
}
