/* copies.c: see copies.h. */
#include "query/hazards/copies.h"

void copies_find(const struct evidence *evidence, struct copies *out)
{
    CLEANUP(interner_release) struct interner accesses = {0};
    VEC_EACH(instruction, &evidence->instructions) {
        struct frame frame =
            frame_at(evidence->profile, (struct site){.address = instruction->address}, true);
        const uint32_t key[] = {frame.line ? 0 : instruction->address,
                                frame.function,
                                frame.file,
                                frame.line,
                                frame.host,
                                instruction->size_bytes,
                                instruction->flags & (ACCESS_READS | ACCESS_WRITES)};
        uint32_t number = *VEC_PUSH(&out->group_of, interner_add(&accesses, key, sizeof key));
        VEC_EXTEND(&out->groups, number + 1ULL);
        struct copy_group *group = &out->groups.items[number];
        group->count += instruction->count;
        group->self_ns += instruction->self_ns;
        group->burst_count = MAX(group->burst_count, instruction->burst_count);
    }
}

void copies_release(struct copies *copies)
{
    vec_release(&copies->group_of);
    vec_release(&copies->groups);
}
