/* loop_place.c: finds a loop's statement. Its instructions come from the function that holds the
 * statement and from what that inlines, with a few strays from outside. */
#include "query/code/loop_times.h"

/* The function holds the statement if it accounts for this much of the loop. */
enum {
    OWNED_PERCENT = 80
};

struct body {
    const struct location_row *rows;
    VEC(uint32_t) locations; /* Of the instructions that have lines. */
    VEC(uint32_t) controls;  /* Of the jumps that repeat or leave the loop. */
    uint32_t latch;          /* Of a jump that repeats it. */
};

static void gather_control(const struct subject *subject, const struct timed_loop *loop,
                           const struct flow_block *block, struct body *body)
{
    const struct loop_forest *forest = &loop->listing->forest;
    uint32_t location = subject_shown_location(subject, loop->listing->locations[block->last]);
    uint8_t kind = loop->listing->graph.instructions.items[block->last].kind;
    for (uint32_t i = 0; body->rows[location].line && i < block->successors.count; i++) {
        bool repeats = block->successors.items[i] == forest->loops[loop->loop].header;
        bool leaves = !loops_contain(forest, loop->loop, block->successors.items[i]);
        if (repeats)
            body->latch = location;
        if (leaves || (repeats && kind == INSTRUCTION_BRANCH))
            VEC_PUSH(&body->controls, location);
    }
}

static void gather(const struct subject *subject, const struct timed_loop *loop, struct body *body)
{
    const struct listing *listing = loop->listing;
    for (uint32_t index = 0; index < listing->graph.blocks.count; index++) {
        const struct flow_block *block = &listing->graph.blocks.items[index];
        if (!loops_contain(&listing->forest, loop->loop, index))
            continue;
        for (uint32_t i = block->first; i <= block->last; i++) {
            uint32_t location = subject_shown_location(subject, listing->locations[i]);
            if (body->rows[location].line)
                VEC_PUSH(&body->locations, location);
        }
        if (listing->forest.loop_of[index] == loop->loop)
            gather_control(subject, loop, block, body);
    }
}

/* The line in the same call of the same function as `owner` that leads to the location, or 0. */
static uint32_t lift(const struct location_row *rows, uint32_t location, uint32_t owner)
{
    while (location && (rows[location].function != rows[owner].function ||
                        rows[location].caller != rows[owner].caller))
        location = rows[location].caller;
    return location;
}

static uint32_t find_owner(const struct body *body, uint32_t owner)
{
    for (; body->rows[owner].caller; owner = body->rows[owner].caller) {
        size_t count = 0;
        VEC_EACH(location, &body->locations)
            count += lift(body->rows, *location, owner) != 0;
        if (count * 100 >= body->locations.count * OWNED_PERCENT)
            break;
    }
    return owner;
}

struct loop_place loop_place_of(const struct subject *subject, const struct timed_loop *loop)
{
    const struct listing *listing = loop->listing;
    const struct location_row *rows = profile_rows(subject->selection.profile, TABLE_LOCATIONS);
    struct body body = {.rows = rows};
    gather(subject, loop, &body);
    uint32_t head = listing->graph.blocks.items[listing->forest.loops[loop->loop].header].first;
    uint32_t owner = find_owner(
        &body, body.latch ? body.latch : subject_shown_location(subject, listing->locations[head]));
    struct loop_place place = {0};
    VEC_EACH(control, &body.controls) {
        uint32_t lifted = lift(rows, *control, owner);
        if (rows[lifted].line && (!place.location || rows[lifted].line < rows[place.location].line))
            place.location = lifted;
    }
    place.location = place.location ? place.location : owner;
    VEC_EACH(location, &body.locations) {
        const struct location_row *lifted = &rows[lift(rows, *location, owner)];
        if (lifted->file == rows[place.location].file)
            place.last_line = MAX(place.last_line, lifted->line);
    }
    vec_release(&body.locations);
    vec_release(&body.controls);
    return place;
}
