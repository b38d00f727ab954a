/* evidence.h: what the bursts of a query's samples saw, summed by instruction and by pattern. */
#pragma once

#include "query/code/listing.h"
#include "query/code/subject.h"
#include "query/filter.h"

enum {
    EVIDENCE_STRIDE_LIMIT = 6
};

struct stride_votes {
    int64_t stride_bytes;
    uint64_t count;
};

/* An instruction that a burst or a sample met. */
struct met_instruction {
    uint32_t address; /* 0 if it only has time. */
    uint32_t size_bytes;
    uint32_t flags; /* enum access_flag, of one of its accesses. */
    uint64_t self_ns;
    bool has_run; /* A sample stopped at it, or a burst came here without a guess. */
    uint64_t count, known_count, move_count;
    uint64_t burst_count, known_burst_count;
    struct stride_votes strides[EVIDENCE_STRIDE_LIMIT];
};

/* The hits of one kind between two instructions, which are positions in `instructions`. */
struct met_pattern {
    enum hazard_kind kind;
    uint32_t instruction, other;
    struct burst_hit_row example; /* One with the data of most hits. */
    int64_t example_lead;
    uint64_t count, page_count;
    uint64_t burst_count, late_burst_count, unplaced_burst_count, guessed_burst_count;
    uint64_t same_cpu_burst_count;
    uint64_t address_bits, other_address_bits; /* The union of all known addresses. */
    bool moves_in_data;
    struct bytes code, other_code; /* Those of the example are not kept. */
};

struct burst_totals {
    uint64_t count, cut_count, guessed_count, stale_count;
    uint64_t step_count, access_count, known_count;
};

struct evidence {
    const struct subject *subject;
    const struct profile *profile;
    struct listings listings;
    struct burst_totals totals;
    VEC(struct met_instruction) instructions; /* The first is a blank. */
    VEC(struct met_pattern) patterns;
    struct interner instruction_keys, pattern_keys;
    struct id_map instructions_by_address;
    VEC(struct filter) frame_filters;
};

/* Filters on frames choose instructions, and all others choose the samples whose bursts count.
 * Does nothing for a result without bursts. `out` must be zeroed, must not move, and must be
 * released also after a failure. */
struct error *evidence_gather(const struct subject *subject, struct report *report,
                              struct evidence *out);
void evidence_release(struct evidence *evidence);

/* Of an instruction in a listing, or NULL. */
const struct met_instruction *evidence_in_listing(const struct evidence *evidence,
                                                  const struct listing *listing, uint32_t index);
/* The frame to show for an address: as the query folds inlines, and outside a library's headers. */
struct frame evidence_frame(const struct evidence *evidence, uint32_t address);
/* Whether --function and the filters on frames keep the instruction. */
bool evidence_shows(struct evidence *evidence, uint32_t address);

static inline bool evidence_was_recorded(const struct profile *profile)
{
    return profile_statistic(profile, STATISTIC_MEMORY_ACCESS) > 0;
}

/* Warns of a result without bursts, and of bursts that saw too little. */
void evidence_warn(const struct evidence *evidence, struct report *report);
