#include "record/bursts/data_places.h"

#include "base/units.h"
#include "capture/live_process.h"
#include "record/variables.h"

/* A burst may call functions, whose frames lie below the sample's. */
#define CALLEES_BYTES (4 * KIB)
/* The system keeps at least this much free for the first thread's stack. */
#define FIRST_STACK_BYTES (128 * MIB)

void data_places_note_stack(struct data_places *places, const struct frame_walk *walk)
{
    places->stacks[places->stack_count++ % DATA_PLACES_STACK_COUNT] =
        (struct stack_span){walk->process->row.id, walk->frames.items[0].sp_vaddr - CALLEES_BYTES,
                            walk->frames.items[walk->frames.count - 1].sp_vaddr};
}

/* The first thread often only starts the others, with its local variables, and is never sampled. */
static bool is_on_first_stack(struct data_places *places, const struct process *process,
                              uint64_t vaddr)
{
    VEC_EXTEND(&places->first_stack_tops, process->row.id + 1ULL);
    uint64_t *top_vaddr = &places->first_stack_tops.items[process->row.id];
    if (!*top_vaddr && !live_process_first_stack_top(process->row.pid, top_vaddr))
        *top_vaddr = 1;
    return vaddr < *top_vaddr && *top_vaddr - vaddr <= FIRST_STACK_BYTES;
}

static bool is_on_stack(struct data_places *places, const struct process *process, uint64_t vaddr)
{
    for (size_t i = 0; i < MIN(places->stack_count, DATA_PLACES_STACK_COUNT); i++) {
        const struct stack_span *span = &places->stacks[i];
        /* A signal's own stack makes the frames span two stacks, and what lies between. */
        if (span->process == process->row.id && vaddr >= span->start_vaddr &&
            vaddr < span->end_vaddr && span->end_vaddr - span->start_vaddr < FIRST_STACK_BYTES)
            return true;
    }
    return is_on_first_stack(places, process, vaddr);
}

static struct data_place_row place_of(struct data_places *places, struct process *process,
                                      const struct burst_access *access)
{
    if (access->flags & BURST_FRAME_SLOT)
        return (struct data_place_row){.region = DATA_STACK};
    if (!doubt_is_known(access->doubt))
        return (struct data_place_row){
            .region = access->doubt == DOUBT_THREAD_BASE ? DATA_THREAD_LOCAL : DATA_UNKNOWN};
    struct variable_place variable = variables_locate(process, access->vaddr);
    if (variable.module)
        return (struct data_place_row){DATA_GLOBAL, variable.module, variable.offset};
    return (struct data_place_row){
        .region = is_on_stack(places, process, access->vaddr) ? DATA_STACK : DATA_HEAP};
}

uint32_t data_places_id(struct data_places *places, struct process *process,
                        const struct burst_access *access)
{
    struct data_place_row row = place_of(places, process, access);
    if (row.region == DATA_UNKNOWN)
        return 0;
    uint32_t count = interner_count(&places->rows),
             id = interner_add(&places->rows, &row, sizeof row);
    if (id > count)
        store_batch_add(places->batch, TABLE_DATA_PLACES, &row);
    return id;
}

void data_places_release(struct data_places *places)
{
    interner_release(&places->rows);
    vec_release(&places->first_stack_tops);
}
