/* wait_api.c: /api/wait, and the thread states of /api/timeline. */
#include "server/wait_api.h"

#include "base/memory.h"
#include "query/timeline/timeline.h"
#include "query/view.h"
#include "query/waits/wait_names.h"

enum {
    FRAME_LIMIT = 200
};

static struct error *make_states(const struct profile *profile, struct parameters *parameters,
                                 void **out)
{
    TRY(parameters_expect_none(parameters));
    *out = thread_states_create(profile);
    return NULL;
}

static void destroy_states(void *states)
{
    thread_states_destroy(states);
}

const struct cache_kind api_thread_states = {
    .capacity = 1, make_states, destroy_states, .has_no_time_limit = true};

void wait_api_write_states(struct json *out, const struct thread_states *states, uint32_t thread,
                           const struct viewport *viewport)
{
#define AS_DRAWN_NAME(id, name) name,
    static const char *const names[] = {DRAWN_STATES(AS_DRAWN_NAME)};
    CLEANUP(memory_cleanup)
    double *times_ns = memory_alloc(DRAWN_STATE_COUNT * viewport->width, sizeof *times_ns);
    thread_states_draw(states, thread, viewport, times_ns);
    json_open_object(out, "states");
    for (size_t i = 0; i < DRAWN_STATE_COUNT; i++)
        api_write_percents(out, names[i], times_ns + i * viewport->width, viewport);
    json_close_object(out);
}

struct teller {
    struct cache_loan timeline_loan, states_loan;
    const struct tracks *tracks;
    const struct profile *profile;
    struct query query;
    struct report *report;
};

static void teller_release(struct teller *teller)
{
    cache_loan_release(&teller->timeline_loan);
    cache_loan_release(&teller->states_loan);
    query_release(&teller->query);
    report_destroy(teller->report);
}

static void write_frames(struct json *out, struct teller *teller, uint32_t stack)
{
    const struct stack_row *stacks = profile_rows(teller->profile, TABLE_STACKS);
    json_open_array(out, "frames");
    for (size_t count = 0; stack && count < FRAME_LIMIT; stack = stacks[stack].parent, count++) {
        struct frame frame =
            frame_at(teller->profile, (struct site){.address = stacks[stack].address},
                     !teller->query.folds_inlines);
        do
            api_write_frame(out, teller->profile, &frame, &teller->report->arena);
        while (frame_step_out(teller->profile, &frame));
    }
    json_close_array(out);
}

static void write_holder(struct json *out, struct teller *teller, const struct wait_row *row)
{
    if (!row->holder && !row->holder_stack) {
        json_null(out, "holder");
        return;
    }
    uint32_t id =
        tracks_find(teller->tracks, (struct track_owner){TRACK_THREAD, .id = row->holder});
    json_open_object(out, "holder");
    json_cell(out, "track", id ? cell_integer(id) : (struct cell){0});
    json_text(out, "thread", id ? teller->tracks->list.items[id].name : NULL);
    json_text(out, "state", wait_holder_state(row));
    json_text(out, "evidence", row->reason == REASON_MUTEX ? wait_holder_evidence(row) : "seen");
    write_frames(out, teller, row->holder_stack);
    json_close_object(out);
}

static void write_wait(struct json *out, struct teller *teller, uint32_t track,
                       const struct found_wait *found)
{
    const struct wait_row *row = &found->whole;
    json_open_object(out, "wait");
    json_count(out, "track", track);
    json_text(out, "thread", teller->tracks->list.items[track].name);
    json_text(out, "reason", row->wait_ns ? wait_reason_name(row->reason) : "ready");
    json_text(out, "object",
              wait_object_name(teller->profile, row->object, &teller->report->arena));
    json_seconds(out, "start_s", row->start_ns);
    json_seconds(out, "duration_s", row->duration_ns);
    json_seconds(out, "wait_s", row->wait_ns);
    json_seconds(out, "ready_s", row->ready_ns);
    json_count(out, "count", row->count);
    json_bool(out, "is_estimated", row->flags & WAIT_ESTIMATED);
    write_frames(out, teller, row->stack);
    write_holder(out, teller, &found->part);
    json_close_object(out);
}

struct error *api_answer_wait(struct api *api, struct parameters *parameters, struct json *out)
{
    CLEANUP(teller_release)
    struct teller teller = {.query.view = &waits_view, .report = report_create()};
    TRY(cache_borrow(api->timelines, &(struct parameters){0}, &teller.timeline_loan));
    teller.tracks = &((const struct timeline *)teller.timeline_loan.value)->tracks;
    uint64_t track = 0;
    TRY(parameters_take_count(parameters, "track", 1, teller.tracks->list.count - 1, &track));
    struct track_owner owner = teller.tracks->list.items[track].owner;
    if (!track || owner.kind != TRACK_THREAD)
        return error_new(ERROR_USAGE, "say which thread, with track=N; /api/tracks lists them");
    TRY(parameters_to_query(parameters, &teller.query));
    TRY(query_prepare(api->profile, &teller.query, teller.report, &teller.profile));
    TRY(cache_borrow(api->thread_states, &(struct parameters){0}, &teller.states_loan));

    struct found_wait found;
    if (thread_states_find(teller.states_loan.value, owner.id, teller.query.from_ns,
                           query_end_ns(&teller.query), &found))
        write_wait(out, &teller, (uint32_t)track, &found);
    else
        json_null(out, "wait");
    return NULL;
}
