/* block_pass.h: reads a table's blocks on all cores. Each block goes through up to three steps on
 * one thread, and the second of those sees the blocks one at a time, in order. */
#pragma once

#include "profile/profile.h"

/* More would only wait for their turns, and each has memory of its own. */
enum {
    BLOCK_PASS_WORKER_LIMIT = 16
};

struct pass_block {
    /* At the block, with rows that the steps may change. */
    const struct profile_scan *scan;
    size_t number;   /* As profile_scan_block() counts. */
    unsigned worker; /* Below BLOCK_PASS_WORKER_LIMIT. */
    bool is_inside;  /* No row lies outside the range. Where one may, the times are read too. */
};

typedef void block_step(void *context, const struct pass_block *block);

struct block_steps {
    block_step *before, *in_turn, *after; /* Each may be NULL. */
    void *context;
    bool goes_back;        /* From the last block to the first. */
    const bool *is_wanted; /* By number. NULL for all. */
    bool is_quiet;         /* It is a step of another pass, which tells the progress. */
};

/* `scan` says what to read, and gets the count of damaged rows. */
void block_pass_run(struct profile_scan *scan, const struct block_steps *steps);
