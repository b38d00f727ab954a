#include "capture/perf/perf_scope_linux.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include "capture/proc_linux.h"

enum {
    /* A thread escapes only if each of its ancestors was born during the scan before. */
    SCAN_LIMIT = 4
};

struct attach {
    struct perf_scope *scope;
    uint32_t pid;
    struct id_map seen_tids;
    VEC(size_t) named_counts; /* By stream, its events whose opener is known. */
    int failure;
};

static void name_opener(struct attach *attach, uint32_t tid)
{
    struct perf_streams *streams = attach->scope->streams;
    VEC_EXTEND(&attach->named_counts, streams->all.count);
    for (size_t i = 0; i < streams->all.count; i++) {
        const struct perf_stream *stream = &streams->all.items[i];
        for (size_t *at = &attach->named_counts.items[i]; *at < stream->events.count; ++*at) {
            uint64_t identifier = 0;
            if (ioctl(stream->events.items[*at], PERF_EVENT_IOC_ID, &identifier) == 0)
                id_map_put(&attach->scope->opener_by_identifier, identifier, tid);
        }
    }
}

static void attach_thread(void *context, uint32_t tid)
{
    struct attach *attach = context;
    struct perf_scope *scope = attach->scope;
    if (id_map_get(&attach->seen_tids, tid))
        return;
    id_map_intern(&attach->seen_tids, tid);
    if (attach->failure) /* The rest are only counted, for the message. */
        return;
    int failure = scope->follow(scope->context, tid);
    name_opener(attach, tid);
    if (!failure)
        VEC_PUSH(&scope->found, (struct capture_event){
                                    .kind = CAPTURE_THREAD_FOUND, .pid = attach->pid, .tid = tid});
    attach->failure = failure == ESRCH ? 0 : failure;
}

static struct error *explain_attach(const struct attach *attach)
{
    struct rlimit files = {0};
    if (attach->failure != EMFILE || getrlimit(RLIMIT_NOFILE, &files) != 0)
        return perf_access_explain(attach->failure);
    size_t per_thread = attach->scope->streams->all.count;
    return error_new(ERROR_DENIED,
                     "perf_event needs %zu or more descriptors for these %zu threads, and the "
                     "limit on open files is %" PRIu64 "; raise it with 'ulimit -n'",
                     per_thread * (attach->seen_tids.count + 1), attach->seen_tids.count,
                     (uint64_t)files.rlim_cur);
}

static void attach_release(struct attach *attach)
{
    id_map_release(&attach->seen_tids);
    vec_release(&attach->named_counts);
}

static struct error *attach_all(struct perf_scope *scope, const struct target *target)
{
    CLEANUP(attach_release) struct attach attach = {.scope = scope};
    size_t pid_count = 0;
    const uint32_t *pids = target_attached_pids(target, &pid_count);
    for (int scan = 0; scan < SCAN_LIMIT; scan++) {
        size_t seen_count = attach.seen_tids.count;
        for (size_t i = 0; i < pid_count; i++) {
            attach.pid = pids[i];
            proc_each_thread(pids[i], attach_thread, &attach);
        }
        if (attach.failure)
            return explain_attach(&attach);
        if (attach.seen_tids.count == seen_count)
            break;
        scope->may_repeat = scan > 0;
    }
    return NULL;
}

static struct error *explain_system(int failure)
{
    int64_t paranoid = proc_kernel_setting("perf_event_paranoid", 0);
    if (failure != EACCES || paranoid <= 0)
        return perf_access_explain(failure);
    return error_new(ERROR_DENIED,
                     "--system is not permitted, because kernel.perf_event_paranoid is %" PRId64
                     "; record with sudo or CAP_PERFMON, set it to 0, or name your own processes "
                     "with --pid",
                     paranoid);
}

struct error *perf_scope_open(struct perf_scope *scope, const struct target *target,
                              bool is_system_wide)
{
    scope->is_system_wide = is_system_wide;
    if (!is_system_wide && !target_pid(target))
        return attach_all(scope, target);
    int failure =
        scope->follow(scope->context, is_system_wide ? PERF_EVERY_THREAD : target_pid(target));
    if (!failure)
        return NULL;
    return is_system_wide ? explain_system(failure) : perf_access_explain(failure);
}

void perf_scope_release(struct perf_scope *scope)
{
    vec_release(&scope->found);
    id_map_release(&scope->opener_by_identifier);
    id_map_release(&scope->opener_by_thread_and_stream);
    id_map_release(&scope->ended_tids);
}

void perf_scope_announce(struct perf_scope *scope, const struct capture_sink *sink)
{
    VEC_EACH(event, &scope->found) {
        event->time_ns = scope->streams->enabled_ns;
        capture_emit(sink, event);
    }
    vec_release(&scope->found);
}

static uint64_t thread_and_stream(const struct perf_scope *scope, uint32_t tid,
                                  const struct perf_stream *stream)
{
    return id_map_pair(tid, (uint32_t)(stream - scope->streams->all.items));
}

bool perf_scope_keeps_next(struct perf_scope *scope, const struct perf_stream *stream)
{
    const struct perf_record *record = &stream->next_record;
    /* Id 0 is the idle task or one in an outer namespace, and -1 one that has been reaped. */
    if (scope->is_system_wide) {
        /* In an exec, another thread takes over the id of the first. */
        if (record->kind == PERF_KIND_COMM && record->misc & PERF_MISC_IS_EXEC)
            id_map_remove(&scope->ended_tids, record->tid);
        return (int32_t)record->tid > 0 && !id_map_get(&scope->ended_tids, record->tid);
    }
    uint32_t opener = scope->may_repeat ? id_map_get(&scope->opener_by_identifier, record->id) : 0;
    if (!opener)
        return true;
    uint64_t key = thread_and_stream(scope, record->tid, stream);
    uint32_t chosen = id_map_get(&scope->opener_by_thread_and_stream, key);
    if (!chosen)
        id_map_put(&scope->opener_by_thread_and_stream, key, opener);
    return !chosen || chosen == opener;
}

void perf_scope_observe(struct perf_scope *scope, const struct capture_event *event)
{
    if (scope->is_system_wide && event->kind == CAPTURE_THREAD_END) {
        id_map_put(&scope->ended_tids, event->tid, 1);
    } else if (scope->is_system_wide && event->kind == CAPTURE_THREAD_START) {
        id_map_remove(&scope->ended_tids, event->tid);
    } else if (scope->is_system_wide && event->kind == CAPTURE_LOST_RECORDS) {
        id_map_release(&scope->ended_tids);
    } else if (scope->may_repeat && event->kind == CAPTURE_THREAD_END) {
        VEC_EACH(stream, &scope->streams->all)
            id_map_remove(&scope->opener_by_thread_and_stream,
                          thread_and_stream(scope, event->tid, stream));
    }
}
