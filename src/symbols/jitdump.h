/* jitdump.h: reads a jitdump file piece by piece, while its JIT compiler is still writing it. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "symbols/jit_index.h"

/* When the process lived. A record dated outside of that is on some other clock, and is undated. */
struct jitdump_times {
    uint64_t start_ns, now_ns;
    uint64_t unread_since_ns; /* What is new in the file was not there at this time. */
    /* The time-stamp counter at `now_ns`, and its rate. */
    uint64_t now_tsc;
    double ns_per_tick;
};

/* A zeroed one is at the start of a file. */
struct jitdump {
    bool has_header, uses_tsc, is_32_bit;
    enum {
        JITDUMP_LINES_UNKNOWN,
        JITDUMP_LINES_SHIFTED,
        JITDUMP_LINES_EXACT
    } line_addresses;
    uint32_t pid;
    struct text debug_record; /* It waits for the load record of its code. */
    struct id_map positions_by_number;
    VEC(const struct jit_code *) codes;
};

void jitdump_release(struct jitdump *dump);

/* Reads the whole records at the start of `bytes`, and gives their size. If `is_all`, no more can
 * be had at once, so the first record is read as far as it is there; its size may exceed `bytes`.
 * After a failure the rest of the file cannot be read. */
struct error *jitdump_parse(struct jitdump *dump, struct bytes bytes, bool is_all,
                            const struct jitdump_times *times, struct jit_index *index,
                            uint64_t *used_bytes_out);
