/* A catalog on real storage and a real store, whose calls are numbered and can be made to fail. */
#ifndef BERGY_TESTS_SUPPORT_FAULTS_H
#define BERGY_TESTS_SUPPORT_FAULTS_H

#include "catalog/catalog.h"
#include "support/testing.h"

typedef enum test_fault {
    TEST_FAULT_NONE,
    /* These count every call. */
    TEST_FAULT_ERROR,   /* It fails. */
    TEST_FAULT_CUT_OFF, /* It and all later ones fail, so nothing is cleaned up. */
    /* These count the calls that write: a file, or a commit. */
    TEST_FAULT_DISK_FULL,        /* It and all later ones fail. */
    TEST_FAULT_UNKNOWN_NOT_DONE, /* It is not made, and the caller is not told which. */
    TEST_FAULT_UNKNOWN_DONE,     /* It is made, but reports failure. */
    TEST_FAULT_UNKNOWN_CUT_OFF,  /* The same, and the store cannot be asked afterwards. */
    /* These send SIGKILL to the process. */
    TEST_FAULT_KILL_AFTER_FILE, /* One that is written or removed. */
    TEST_FAULT_KILL_IN_COMMIT,  /* While it holds the store's lock. */
    TEST_FAULT_KILL_AFTER_COMMIT,
} test_fault;

typedef struct test_faults test_faults;

/** Closed after the test. It caches no metadata, so a statement makes the same calls each time. */
bergy_catalog *test_faults_open(test_faults **out, const char *lake);

/** Start counting calls from 0, and fail number `at`. */
void test_faults_arm(test_faults *faults, test_fault fault, int at);
/** Returns whether the fault was reached. */
bool test_faults_disarm(test_faults *faults);

/** Names the catalog's present contents. */
int64_t test_faults_state(test_faults *faults);
/** Commit those contents again. Their files must still be there. */
void test_faults_restore(test_faults *faults, int64_t state);
/** Do that just before the next commit, as a writer would that came first. */
void test_faults_overtake(test_faults *faults, int64_t state);

#endif
