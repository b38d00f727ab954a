/* tracks.h: the rows of the timeline, and which holds what. */
#pragma once

#include "base/id_map.h"
#include "profile/profile.h"
#include "query/report.h"
#include "query/timeline/lane_stack.h"
#include "query/timeline/plot.h"

/* X(ID, name). Siblings are shown in this order. The owner of each is in the table of that name,
 * but that of an async track is its parent, and that of frames and regions a process. */
#define TRACK_KINDS(X)    \
    X(ALL, "all")         \
    X(PROCESS, "process") \
    X(FRAMES, "frames")   \
    X(REGIONS, "regions") \
    X(THREAD, "thread")   \
    X(FIBER, "fiber")     \
    X(COUNTER, "counter") \
    X(CUSTOM, "custom")   \
    X(ASYNC, "async")

#define AS_TRACK_KIND(id, name) TRACK_##id,
enum track_kind {
    TRACK_KINDS(AS_TRACK_KIND) TRACK_KIND_COUNT
};

extern const char *const track_kind_names[TRACK_KIND_COUNT];

enum {
    TRACKS_ALL_ID = 1 /* Of the one TRACK_ALL. */
};

struct track_owner {
    enum track_kind kind;
    uint32_t id;
    uint32_t domain; /* Of frames. */
};

struct track {
    struct track_owner owner;
    uint32_t parent; /* Below its own id, or 0. */
    const char *name;
    const char *filter; /* Keeps what is on it, or NULL. */
    uint64_t start_ns, end_ns;

    struct lane_stack spans; /* Tasks, or frames. */
    struct lane_stack markers;
    struct plot plot;
    uint64_t slow_ns; /* Of the quickest of its slow frames. */
    bool is_disordered;
};

struct tracks {
    const struct profile *profile;
    struct report *report; /* Holds the names. */
    uint64_t end_ns;
    VEC(struct track) list; /* By id. Track 0 is none. */
    struct id_map ids[TRACK_KIND_COUNT];
};

/* Adds the tracks of all processes, threads and fibers. */
void tracks_start(const struct profile *profile, struct report *report, struct tracks *out);
void tracks_release(struct tracks *tracks);

/* 0 if there is none. */
uint32_t tracks_find(const struct tracks *tracks, struct track_owner owner);
/* Adds it if there is none. The pointer is valid until the next is added. */
struct track *tracks_need(struct tracks *tracks, struct track_owner owner);
/* The id of the track that the task is drawn on, which is added if there is none. */
uint32_t tracks_need_for_task(struct tracks *tracks, const struct task_row *task);
/* Gives the ids, each before those of its children, and then 0. The caller frees it. */
uint32_t *tracks_in_order(const struct tracks *tracks);

/* Where each is drawn. The first gives the owner of the task's thread, fiber, custom track or
 * regions; if the task is async, it is drawn on the TRACK_ASYNC below that. */
struct track_owner tracks_owner_of_task(const struct profile *profile, const struct task_row *task,
                                        bool *is_async_out);
struct track_owner tracks_owner_of_marker(const struct profile *profile,
                                          const struct marker_row *marker);

static inline struct track_owner tracks_owner_of_frame(const struct frame_row *frame)
{
    return (struct track_owner){TRACK_FRAMES, frame->process, frame->domain};
}

static inline uint64_t tracks_time(const struct profile_part *part, uint64_t time_ns)
{
    return MIN(profile_part_time(part, time_ns), TIMELINE_END_NS);
}
