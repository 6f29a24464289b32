/* While a session works: Ctrl-C cancels its statement, and a terminal shows the progress. */
#ifndef BERGY_CLI_WATCH_H
#define BERGY_CLI_WATCH_H

#include "sql/session.h"

/** Watch one statement from now on. A second Ctrl-C ends the process. */
void bergy_watch_start(bergy_session *session);
/** Call this before closing the session. Ctrl-C then does what it did before. */
void bergy_watch_stop(void);

/** Take the progress line off the terminal for the rest of the statement, before printing. */
void bergy_watch_hide(void);

/** Whether Ctrl-C was pressed since the last start. */
bool bergy_watch_was_interrupted(void);

#endif
