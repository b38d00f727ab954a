/* data_places.h: says what memory an access went to: a variable, a stack or the heap. */
#pragma once

#include "isa/burst.h"
#include "record/processes.h"
#include "record/stacks/frame_walk.h"

enum {
    DATA_PLACES_STACK_COUNT = 64
};

struct stack_span {
    uint32_t process;
    uint64_t start_vaddr, end_vaddr;
};

/* Set `batch`, and leave the rest zeroed. */
struct data_places {
    struct store_batch *batch;
    struct interner rows;
    /* The latest stacks, as a ring. One thread may use the local variables of another. */
    struct stack_span stacks[DATA_PLACES_STACK_COUNT];
    size_t stack_count;
    VEC(uint64_t) first_stack_tops; /* By process; 0 until it is asked for. */
};

/* The thread's stack, as far as its frames go. */
void data_places_note_stack(struct data_places *places, const struct frame_walk *walk);
/* Records the place on first use. 0 for an unknown address. */
uint32_t data_places_id(struct data_places *places, struct process *process,
                        const struct burst_access *access);
void data_places_release(struct data_places *places);
