#include "sql/load/survey.h"

#include <string.h>
#include <strings.h>

static bool is_total_label(bergy_bytes text)
{
    static const char *const labels[] = {"total", "total:", "totals", "grand total", "sum"};

    for (size_t i = 0; text.size > 0 && i < BERGY_COUNT(labels); i++) {
        if ((text.data[0] | 0x20) == labels[i][0] && text.size == strlen(labels[i]) &&
            strncasecmp((const char *)text.data, labels[i], text.size) == 0)
            return true;
    }
    return false;
}

static bergy_status profile_record(const bergy_record *record, void *context, bergy_error *err)
{
    bergy_survey *self = context;

    (void)err;
    while (self->profiles.count < record->cells.count)
        BERGY_PUSH(self->arena, &self->profiles, (bergy_profile){0});
    bergy_profile_add(self->profiles.items, self->arena, record, self->options);
    self->row_count++;
    bool is_total = record->cells.count > 0 && is_total_label(record->cells.items[0].text);
    self->total_line = is_total ? record->line : 0;
    return BERGY_OK;
}

static void *fork_survey(const void *context, bergy_arena *arena)
{
    const bergy_survey *self = context;
    bergy_survey *fork = BERGY_NEW(arena, bergy_survey);

    *fork = (bergy_survey){self->options, arena};
    for (size_t i = 0; i < self->profiles.count; i++)
        BERGY_PUSH(arena, &fork->profiles, bergy_profile_fork(&self->profiles.items[i]));
    return fork;
}

static bool join_survey(void *context, const void *forked, int64_t lines_before)
{
    bergy_survey *self = context;
    const bergy_survey *fork = forked;

    /* Forks are made after the first row, and each row of CSV is as wide as that. */
    assert(fork->profiles.count == self->profiles.count);
    for (size_t i = 0; i < self->profiles.count; i++) {
        if (!bergy_profile_can_join(&self->profiles.items[i], &fork->profiles.items[i]))
            return false;
    }
    for (size_t i = 0; i < self->profiles.count; i++)
        bergy_profile_join(&self->profiles.items[i], self->arena, &fork->profiles.items[i],
                           lines_before);
    self->row_count += fork->row_count;
    if (fork->row_count > 0)
        self->total_line = fork->total_line ? lines_before + fork->total_line : 0;
    return true;
}

bergy_status bergy_survey_rows(bergy_survey *survey, bergy_input *input,
                               const bergy_statement *statement, bergy_error *err)
{
    static const bergy_visitor visitor = {profile_record, fork_survey, join_survey};

    return bergy_input_visit(input, statement, &visitor, survey, err);
}
