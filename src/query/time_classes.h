/* time_classes.h: says of each sample whether its time is effective, spin or overhead. That goes by
 * the stack as it was recorded, so no stack mode, inlining or attribution changes it. */
#pragma once

#include "query/query.h"

enum {
    TIME_CLASSES_IN_MPI = 1 << 6,
    TIME_CLASSES_ENDS_CALL = 1 << 7,
};

struct time_classes {
    const struct profile *profile;
    const uint8_t *stacks;     /* An enum time_class, and those flags. Small, to stay in cache. */
    struct stack_classes *own; /* Holds them. NULL where the profile does. */
    struct system_call *latest_calls; /* By thread. NULL if no system call is spin or overhead. */
};

void time_classes_start(const struct profile *profile, const struct code_rules *rules,
                        struct time_classes *out);
void time_classes_release(struct time_classes *classes);

static inline enum time_class time_classes_of_stack(const struct time_classes *classes,
                                                    uint32_t stack)
{
    return classes->stacks[stack] & ~(TIME_CLASSES_IN_MPI | TIME_CLASSES_ENDS_CALL);
}

static inline bool time_classes_is_in_mpi(const struct time_classes *classes, uint32_t stack)
{
    return classes->stacks[stack] & TIME_CLASSES_IN_MPI;
}

/* [kernel] time has no stack, so it takes the class of the system call at whose return its thread
 * was last sampled. Pass every row, in order, if `latest_calls` is set. Gives that class for a row
 * of [kernel] time, and TIME_EFFECTIVE for all others. */
enum time_class time_classes_follow(struct time_classes *classes, const struct sample_row *row);
