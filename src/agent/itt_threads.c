/* itt_threads.c: the names and tracks of threads, and the control of the recording. */
#include "agent/emit.h"
#include "agent/heap.h"
#include "agent/itt.h"

enum {
    ITT_COLLECTION_SCOPE_HOST = 1
};

/* These are as in ITT's header, where a program may read them. */
struct itt_track_group {
    struct itt_string *name;
    struct itt_track *tracks;
    int type, reserved;
    void *reserved_pointer;
    struct itt_track_group *next;
};

struct itt_track {
    struct itt_string *name;
    struct itt_track_group *group;
    int type, reserved;
    void *reserved_pointer;
    struct itt_track *next;
};

int itt_thr_name_set(const char *text, int size_bytes)
{
    const struct name *name = names_find(text, size_bytes > 0 ? (size_t)size_bytes : SIZE_MAX);
    emit_named(WIRE_THREAD_NAME, name ? name->id : 0);
    return 0;
}

static void thread_set_name(const char *text)
{
    itt_thr_name_set(text, 0);
}

static void thread_ignore(void)
{
    emit_named(WIRE_THREAD_IGNORE, 0);
}

static struct itt_track_group *track_group_create(struct itt_string *name, int type)
{
    struct itt_track_group *group = heap_alloc(sizeof *group);
    if (group)
        *group = (struct itt_track_group){.name = name, .type = type};
    return group;
}

static struct itt_track *track_create(struct itt_track_group *group, struct itt_string *name,
                                      int type)
{
    struct itt_track *track = heap_alloc(sizeof *track);
    if (track)
        *track = (struct itt_track){.name = name, .group = group, .type = type};
    return track;
}

static void set_track(const struct itt_track *track)
{
    struct emission emission = {.record.kind = WIRE_TRACK, .arguments.value = track != NULL};
    if (track) {
        emission.record.name = itt_string_id(track->name);
        emission.record.domain = track->group ? itt_string_id(track->group->name) : 0;
    }
    emit(&emission);
}

static void pause_scoped(int scope)
{
    if (scope & ITT_COLLECTION_SCOPE_HOST)
        emit_named(WIRE_PAUSE, 0);
}

static void resume_scoped(int scope)
{
    if (scope & ITT_COLLECTION_SCOPE_HOST)
        emit_named(WIRE_RESUME, 0);
}

static void pause_all(void)
{
    emit_named(WIRE_PAUSE, 0);
}

static void resume_all(void)
{
    emit_named(WIRE_RESUME, 0);
}

static void detach(void)
{
    emit_named(WIRE_DETACH, 0);
    session_end();
}

static const char *api_version(void)
{
    return "hotspur " HOTSPUR_VERSION;
}

const struct itt_function itt_thread_functions[] = {
    ITT_FUNCTION(thread_set_name),    ITT_SHARED_FUNCTION(thr_name_set),
    ITT_FUNCTION(thread_ignore),      {"thr_ignore", thread_ignore},
    ITT_FUNCTION(track_group_create), ITT_FUNCTION(track_create),
    ITT_FUNCTION(set_track),          {"pause", pause_all},
    {"resume", resume_all},           ITT_FUNCTION(pause_scoped),
    ITT_FUNCTION(resume_scoped),      ITT_FUNCTION(detach),
    ITT_FUNCTION(api_version),        {0},
};
