#include "capture/windows/family_windows.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/windows/remote_windows.h"
#include "capture/windows/target_windows.h"

#define REVIEW_EVERY_NS (10 * NS_PER_MS)
#define RECOUNT_EVERY_NS NS_PER_S
#define LONGEST_NAME_WAIT_NS (500 * NS_PER_MS)

struct member_thread {
    struct sampled_thread sampled;
    uint64_t found_ns, next_naming_ns, name_hash;
    bool has_ended;
};

struct member {
    HANDLE process;
    uint32_t pid;
    bool is_new, is_announced;
    struct images images;
    VEC(struct member_thread) threads;
    HANDLE newest_thread; /* The search for threads goes on from it, also once it has ended. */
    uint64_t recount_ns;
};

static struct capture_event event_of(const struct sampled_thread *thread, enum capture_kind kind,
                                     uint64_t time_ns, const char *name)
{
    return (struct capture_event){kind, thread->pid, thread->watched.tid, time_ns, .name = name};
}

static void emit(struct sampler *sampler, const struct sampled_thread *thread,
                 enum capture_kind kind, const char *name)
{
    struct capture_event event = event_of(thread, kind, os_clock_monotonic_ns(), name);
    backlog_add(&sampler->backlog, &event);
}

static void insert_in_backlog(void *context, const struct capture_event *event)
{
    backlog_insert(context, event);
}

static void announce(struct family *family, struct member *member,
                     const struct sampled_thread *thread)
{
    struct backlog *backlog = &family->sampler->backlog;
    struct capture_event event = event_of(thread, CAPTURE_THREAD_FOUND, family->searched_ns, NULL);
    if (member->is_announced) {
        backlog_insert(backlog, &event);
        return;
    }
    member->is_announced = true;
    CLEANUP(text_release) struct text path = {0};
    event.kind = CAPTURE_EXEC;
    event.name = remote_append_path(&path, member->process) ? text_base_name(path.data) : "?";
    backlog_insert(backlog, &event);
    images_refresh(&member->images);
    images_announce(&member->images, &event, &(struct capture_sink){insert_in_backlog, backlog});
}

static void add_thread(struct family *family, struct member *member, HANDLE found, bool is_new)
{
    struct member_thread thread = {
        .sampled = {.watched.tid = GetThreadId(found), .pid = member->pid},
        .found_ns = os_clock_monotonic_ns()};
    VEC_EACH(known, &member->threads) {
        if (known->sampled.watched.tid == thread.sampled.watched.tid)
            return;
    }
    /* The list also has threads that ended long ago, if somebody still holds them. */
    if ((!is_new && remote_has_ended(found)) ||
        !DuplicateHandle(GetCurrentProcess(), found, GetCurrentProcess(),
                         &thread.sampled.watched.handle, 0, FALSE, DUPLICATE_SAME_ACCESS))
        return;
    sampler_adopt(family->sampler, &thread.sampled, is_new);
    announce(family, member, &VEC_PUSH(&member->threads, thread)->sampled);
}

static void add_threads_after(struct family *family, struct member *member, HANDLE *last,
                              bool are_new)
{
    for (HANDLE next; (next = remote_next_thread(member->process, *last)); *last = next) {
        os_handle_close(*last);
        add_thread(family, member, next, are_new);
    }
}

static void find_new_threads(struct family *family, struct member *member)
{
    /* Wine tells of a child before it has made it. */
    if (!member->images.peb_vaddr && !images_open(member->process, &member->images))
        return;
    add_threads_after(family, member, &member->newest_thread, member->is_new);
    member->is_new = true;
    /* A thread that could not be opened yet is passed over for a later one. */
    if (family->searched_ns >= member->recount_ns) {
        CLEANUP(os_handle_cleanup) HANDLE last = NULL;
        add_threads_after(family, member, &last, false);
        member->recount_ns = family->searched_ns + RECOUNT_EVERY_NS;
    }
}

/* All the CPU time of a new one counts. */
static void add_member(struct family *family, uint32_t pid, bool is_new)
{
    VEC_EACH(member, &family->members) {
        if ((*member)->pid == pid)
            return;
    }
    HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    if (!process)
        return;
    struct member *member = *VEC_PUSH(&family->members, MEMORY_NEW(struct member));
    *member = (struct member){.process = process, .pid = pid, .is_new = is_new};
}

void family_search(struct family *family)
{
    if (!family->searched_ns)
        return;
    uint64_t now_ns = os_clock_monotonic_ns();
    for (uint32_t pid; (pid = target_next_child(family->target));)
        add_member(family, pid, true);
    VEC_EACH(member, &family->members)
        find_new_threads(family, *member);
    family->searched_ns = now_ns;
}

void family_start(struct family *family)
{
    size_t count = 0;
    const uint32_t *pids = target_attached_pids(family->target, &count);
    for (size_t i = 0; i < count; i++)
        add_member(family, pids[i], false);
    if (target_pid(family->target))
        add_member(family, target_pid(family->target), true);
    family->searched_ns = os_clock_monotonic_ns();
    family_search(family);
}

/* Nothing tells of a new name. Most threads get theirs early, so the looks grow rarer. */
static void review_name(struct member_thread *thread, struct sampler *sampler, uint64_t now_ns)
{
    CLEANUP(text_release) struct text name = {0};
    thread->next_naming_ns = now_ns + MIN(now_ns - thread->found_ns, LONGEST_NAME_WAIT_NS);
    if (!remote_append_thread_name(&name, thread->sampled.watched.handle))
        return;
    uint64_t hash = hash_bytes(name.data, name.length);
    if (hash != thread->name_hash)
        emit(sampler, &thread->sampled, CAPTURE_RENAME, name.data);
    thread->name_hash = hash;
}

static void settle_thread(struct member_thread *thread, struct sampler *sampler)
{
    review_name(thread, sampler, os_clock_monotonic_ns());
    sampler_report(sampler, &thread->sampled, true);
    if (thread->has_ended)
        emit(sampler, &thread->sampled, CAPTURE_THREAD_END, NULL);
}

static void drop_ended_threads(struct member *member)
{
    for (size_t i = member->threads.count; i-- > 0;) {
        struct member_thread *thread = &member->threads.items[i];
        if (!thread->has_ended)
            continue;
        CloseHandle(thread->sampled.watched.handle);
        *thread = member->threads.items[--member->threads.count];
    }
}

static void tick_member(struct member *member, struct sampler *sampler, bool reviews)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    VEC_EACH(thread, &member->threads) {
        if (!sampler_visit(sampler, &thread->sampled, &member->images))
            thread->has_ended = remote_has_ended(thread->sampled.watched.handle);
        if (thread->has_ended) {
            settle_thread(thread, sampler);
        } else if (reviews) {
            sampler_report(sampler, &thread->sampled, false);
            if (now_ns >= thread->next_naming_ns)
                review_name(thread, sampler, now_ns);
        }
    }
}

static void destroy_member(struct member *member)
{
    VEC_EACH(thread, &member->threads)
        CloseHandle(thread->sampled.watched.handle);
    vec_release(&member->threads);
    images_release(&member->images);
    os_handle_close(member->newest_thread);
    CloseHandle(member->process);
    free(member);
}

void family_tick(struct family *family)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    bool reviews = now_ns - family->reviewed_ns >= REVIEW_EVERY_NS;
    if (reviews)
        family->reviewed_ns = now_ns;
    VEC_EACH(member, &family->members)
        tick_member(*member, family->sampler, reviews);
    family_search(family);
    /* Only now, because a closed handle frees its id for one that would count as started earlier.
     */
    for (size_t i = family->members.count; i-- > 0;) {
        struct member *member = family->members.items[i];
        drop_ended_threads(member);
        if (!member->threads.count && (member->is_announced || remote_has_ended(member->process))) {
            destroy_member(member);
            family->members.items[i] = family->members.items[--family->members.count];
        }
    }
}

void family_finish(struct family *family)
{
    family_search(family);
    VEC_EACH(member, &family->members) {
        bool has_ended = remote_has_ended((*member)->process);
        VEC_EACH(thread, &(*member)->threads) {
            thread->has_ended = has_ended || remote_has_ended(thread->sampled.watched.handle);
            settle_thread(thread, family->sampler);
        }
    }
    family->searched_ns = 0;
}

void family_release(struct family *family)
{
    VEC_EACH(member, &family->members)
        destroy_member(*member);
    vec_release(&family->members);
}
