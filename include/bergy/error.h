/* How every Bergy function reports failure. */
#ifndef BERGY_ERROR_H
#define BERGY_ERROR_H

/** The kind of a failure. Values never change; new ones may be appended. */
typedef enum bergy_status {
    BERGY_OK = 0,
    /** The caller's input is wrong. */
    BERGY_INVALID = 1,
    BERGY_NOT_FOUND = 2,
    BERGY_EXISTS = 3,
    /** A namespace still has children. */
    BERGY_NOT_EMPTY = 4,
    /** Another commit came first. Nothing changed. */
    BERGY_CONFLICT = 5,
    /** The commit may or may not have happened. Keep every file. */
    BERGY_COMMIT_UNKNOWN = 6,
    /** The input is valid, but uses something that Bergy does not implement. */
    BERGY_UNSUPPORTED = 7,
    /** A stored file is damaged or breaks the specification. */
    BERGY_CORRUPT = 8,
    BERGY_IO = 9,
    /** The input exceeds a stated limit. */
    BERGY_LIMIT = 10,
    BERGY_DENIED = 11,
    BERGY_CANCELLED = 12,
} bergy_status;

#define BERGY_ERROR_MESSAGE_SIZE 2048

/** Owned by the caller, and filled only by a call that fails. It needs no initialising. */
typedef struct bergy_error {
    bergy_status code;
    char message[BERGY_ERROR_MESSAGE_SIZE];
} bergy_error;

#endif
