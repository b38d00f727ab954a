/* frame.h: what an address in a stack stands for: one frame, and one more for each function that
 * was inlined there. */
#pragma once

#include "profile/profile.h"

/* An address as it is attributed. */
struct site {
    uint32_t address;
    uint32_t skid; /* The row of `skids` that a sample moved to, or 0 for the address itself. */
};

struct frame {
    uint32_t address, module;
    uint32_t kind;                 /* enum address_kind */
    uint64_t offset;               /* In the module. For ADDRESS_RETURN, the end of the call. */
    uint32_t function, file, line; /* 0 where unknown. */
    uint32_t host;                 /* The location that this frame was inlined into, or 0. */
};

/* The innermost frame of a site. Without `inlines` that is the function that holds the code, at the
 * line that called what was inlined. */
struct frame frame_at(const struct profile *profile, struct site site, bool inlines);
/* Moves to the frame that this one was inlined into. False, and no move, if it was not inlined. */
bool frame_step_out(const struct profile *profile, struct frame *frame);

/* The location in the function that holds the code: itself, unless it is in inlined code. */
static inline uint32_t frame_outermost_location(const struct profile *profile, uint32_t location)
{
    const struct location_row *locations = profile_rows(profile, TABLE_LOCATIONS);
    while (locations[location].caller)
        location = locations[location].caller;
    return location;
}

/* Where corrected attribution puts a sample: a row of `skids`, or 0 to leave it. The choice depends
 * on the sample alone, so it is the same in every view and under every filter. */
uint32_t frame_choose_skid(const struct profile *profile, const struct sample_row *sample);
/* False if that choice needs only the stack, event and flags of a sample at this address. */
bool frame_skid_is_drawn(const struct profile *profile, uint32_t address);

/* The names that views show. They live as long as both the profile and the arena. */
const char *frame_function_name(const struct profile *profile, const struct frame *frame,
                                struct arena *arena);
const char *frame_module_name(const struct profile *profile, const struct frame *frame);
