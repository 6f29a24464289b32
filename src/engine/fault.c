#include "engine/fault.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *type;
    bergy_status code;
} codes[] = {
    {"IO", BERGY_IO},
    {"HTTP", BERGY_IO},
    {"Network", BERGY_IO},
    {"Interrupt", BERGY_CANCELLED},
    {"Out of Memory", BERGY_LIMIT},
    {"Not implemented", BERGY_UNSUPPORTED},
    {"Missing Extension", BERGY_UNSUPPORTED},
    {"Extension Autoloading", BERGY_UNSUPPORTED},
    {"Permission", BERGY_DENIED},
    {"Data Corruption", BERGY_CORRUPT},
};

static bergy_status code_of(const char *type)
{
    for (size_t i = 0; i < BERGY_COUNT(codes); i++) {
        if (bergy_text_equal_folded(codes[i].type, type))
            return codes[i].code;
    }
    return BERGY_INVALID;
}

/* What follows these is our generated SQL, or advice that only works in DuckDB's own shell. */
static const char *const endings[] = {
    "\n\nLINE ",
    "\n\nStack Trace",
    "\n\nPossible solutions:\n* Reducing",
    "\n\nPlease try installing",
    "\n\tCandidate functions:",
    "\nPlease try installing",
};

static char *tidy(bergy_arena *arena, const char *message)
{
    char *text = bergy_text_copy(arena, message);
    for (size_t i = 0; i < BERGY_COUNT(endings); i++) {
        char *ending = strstr(text, endings[i]);
        if (ending)
            *ending = '\0';
    }
    size_t size = strlen(text);
    while (size > 0 && strchr("\n .!", text[size - 1]))
        text[--size] = '\0';
    /* "Could not" starts a sentence; "CSV" and "NaN" are names. */
    if (size > 1 && text[1 + strspn(text + 1, "abcdefghijklmnopqrstuvwxyz")] == ' ')
        text[0] = (char)tolower((unsigned char)text[0]);
    return text;
}

/* Candidates are joined by commas, and may be qualified. */
static void suggest(bergy_arena *arena, const char *name, const char *candidates, bergy_error *err)
{
    bergy_strings names = {0};
    char *rest = bergy_text_copy(arena, candidates);
    while (rest) {
        char *candidate = strsep(&rest, ",");
        char *dot = strrchr(candidate, '.');
        BERGY_PUSH(arena, &names, dot ? dot + 1 : candidate);
    }
    bergy_error_suggest(err, name, names.items, names.count);
}

/* Say in our own words that a name is unknown. False if that is not the fault. */
static bool report_missing(bergy_arena *arena, const bergy_json *details, const char *message,
                           bergy_error *err)
{
    const char *name = bergy_json_get_string(details, "name");
    const char *subtype = bergy_json_get_string(details, "error_subtype");
    const char *kind = bergy_json_get_string(details, "type");
    if (bergy_text_equal(subtype, "COLUMN_NOT_FOUND"))
        kind = "column";
    else if (!bergy_text_equal(subtype, "MISSING_ENTRY") || strstr(message, " extension"))
        return false;
    if (!name || !kind)
        return false;
    if (bergy_text_equal(kind, "Scalar Function"))
        kind = "function";
    bergy_error_set(err, BERGY_NOT_FOUND, "%s \"%s\" does not exist", bergy_text_lower(arena, kind),
                    name);
    suggest(arena, name, bergy_json_get_string(details, "candidates"), err);
    return true;
}

static const char *member(const bergy_json *details, const char *key, const char *other_key)
{
    const bergy_json *value = bergy_json_get(details, key);
    /* A message may quote a value that holds a zero byte. What precedes it still helps. */
    return (const char *)bergy_json_as_bytes(value ? value : bergy_json_get(details, other_key))
        .data;
}

/*
 * Finding the file means reading them all again, so this leaves out the kinds of error that a
 * query can cause itself, and those that name a path already.
 */
static bool may_be_damage(const char *type, const char *message)
{
    if (bergy_text_equal_folded(type, "Invalid Input"))
        return strcasestr(message, "parquet") || strcasestr(message, "corrupt") ||
               strcasestr(message, "invalid variant");
    if (bergy_text_equal_folded(type, "Not implemented"))
        return strstr(message, "PrimitiveType"); /* Of a variant. */
    if (bergy_text_equal_folded(type, "IO"))
        return !strchr(message, '/');
    return !*type || bergy_text_equal_folded(type, "Invalid") ||
           bergy_text_equal_folded(type, "Internal");
}

bergy_engine_fault bergy_fault_read(bergy_arena *arena, const char *message, bergy_error *err)
{
    /* The form is "TYPE Error: TEXT" or "TYPE Error: JSON", or JSON alone. */
    const char *type = "";
    const char *label = message[0] == '{' ? NULL : strstr(message, " Error: ");
    if (label) {
        type = bergy_text_slice(arena, message, (size_t)(label - message));
        message = label + strlen(" Error: ");
    }
    bergy_json *details = NULL;
    if (bergy_json_parse(&details, arena, bergy_bytes_of(message), err) != BERGY_OK)
        details = NULL;
    const char *inner_type = member(details, "exception_type", "error_type");
    const char *inner_message = member(details, "exception_message", "error_message");
    if (inner_type && inner_message) {
        type = inner_type;
        message = inner_message;
    }
    bergy_engine_fault fault = {.position = -1, .name = bergy_json_get_string(details, "name")};
    const char *position = bergy_json_get_string(details, "position");
    if (position && !bergy_text_to_int64(&fault.position, position))
        fault.position = -1;
    fault.may_be_damage = may_be_damage(type, message);
    if (code_of(type) == BERGY_CANCELLED)
        bergy_error_set(err, BERGY_CANCELLED, "the statement was cancelled");
    else if (!report_missing(arena, details, message, err))
        bergy_error_set(err, code_of(type), "%s", tidy(arena, message));
    return fault;
}
