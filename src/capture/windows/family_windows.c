#include "capture/windows/family_windows.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/os_clock.h"
#include "base/units.h"
#include "capture/windows/remote_windows.h"

#define REVIEW_EVERY_NS (10 * NS_PER_MS)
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
};

static void emit(struct sampler *sampler, const struct sampled_thread *thread,
                 enum capture_kind kind, const char *name)
{
    backlog_add(&sampler->backlog, &(struct capture_event){kind, thread->pid, thread->watched.tid,
                                                           os_clock_monotonic_ns(), .name = name});
}

static void announce(struct member *member, struct sampler *sampler,
                     const struct sampled_thread *thread)
{
    if (member->is_announced) {
        emit(sampler, thread, CAPTURE_THREAD_FOUND, NULL);
        return;
    }
    member->is_announced = true;
    CLEANUP(text_release) struct text path = {0};
    remote_append_path(&path, member->process);
    emit(sampler, thread, CAPTURE_EXEC, path.length ? text_base_name(path.data) : "?");
    struct capture_sink sink = sampler_sink(sampler);
    images_refresh(&member->images);
    images_announce(&member->images,
                    &(struct capture_event){.pid = member->pid, .tid = thread->watched.tid}, &sink);
}

static void find_new_threads(struct member *member, struct sampler *sampler)
{
    for (HANDLE next; (next = remote_next_thread(member->process, member->newest_thread));) {
        os_handle_close(member->newest_thread);
        member->newest_thread = next;
        struct member_thread thread = {.sampled.pid = member->pid,
                                       .found_ns = os_clock_monotonic_ns()};
        struct watched_thread *watched = &thread.sampled.watched;
        *watched = (struct watched_thread){NULL, GetThreadId(next), remote_teb_vaddr(next)};
        /* Of a running process, the list also has ended threads that somebody still holds. */
        if ((!member->is_new && remote_has_ended(next)) ||
            !DuplicateHandle(GetCurrentProcess(), next, GetCurrentProcess(), &watched->handle, 0,
                             FALSE, DUPLICATE_SAME_ACCESS))
            continue;
        sampler_adopt(sampler, &thread.sampled, member->is_new);
        announce(member, sampler, &VEC_PUSH(&member->threads, thread)->sampled);
    }
    member->is_new = true;
}

void family_add(struct family *family, struct sampler *sampler, uint32_t pid, bool is_new)
{
    VEC_EACH(member, &family->members) {
        if ((*member)->pid == pid)
            return;
    }
    HANDLE process = OpenProcess(REMOTE_PROCESS_ACCESS, FALSE, pid);
    if (!process)
        return;
    struct member *member = *VEC_PUSH(&family->members, MEMORY_NEW(struct member));
    *member = (struct member){process, pid, is_new, .images = images_open(process)};
    find_new_threads(member, sampler);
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

static void drop_ended_threads(struct member *member, struct sampler *sampler)
{
    for (size_t i = member->threads.count; i-- > 0;) {
        struct member_thread *thread = &member->threads.items[i];
        if (!thread->has_ended)
            continue;
        settle_thread(thread, sampler);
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
        if (reviews)
            sampler_report(sampler, &thread->sampled, false);
        if (reviews && now_ns >= thread->next_naming_ns)
            review_name(thread, sampler, MAX(now_ns, thread->found_ns));
    }
    /* In this order, because the recorder takes a process without threads for ended. */
    find_new_threads(member, sampler);
    drop_ended_threads(member, sampler);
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

void family_tick(struct family *family, struct sampler *sampler)
{
    uint64_t now_ns = os_clock_monotonic_ns();
    bool reviews = now_ns - family->reviewed_ns >= REVIEW_EVERY_NS;
    if (reviews)
        family->reviewed_ns = now_ns;
    for (size_t i = family->members.count; i-- > 0;) {
        struct member *member = family->members.items[i];
        tick_member(member, sampler, reviews);
        if (!member->threads.count && (member->is_announced || remote_has_ended(member->process))) {
            destroy_member(member);
            family->members.items[i] = family->members.items[--family->members.count];
        }
    }
}

void family_finish(struct family *family, struct sampler *sampler)
{
    VEC_EACH(member, &family->members) {
        bool has_ended = remote_has_ended((*member)->process);
        VEC_EACH(thread, &(*member)->threads) {
            thread->has_ended = has_ended || remote_has_ended(thread->sampled.watched.handle);
            settle_thread(thread, sampler);
        }
    }
}

void family_release(struct family *family)
{
    VEC_EACH(member, &family->members)
        destroy_member(*member);
    vec_release(&family->members);
}
