#include "record/processes.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "capture/jit_file.h"
#include "capture/live_process.h"
#include "record/notes.h"

#define FILL_EVERY_NS (100 * NS_PER_MS)

struct thread *processes_find_thread(const struct processes *processes, uint32_t tid)
{
    return roster_find(&processes->by_tid, tid);
}

struct process *processes_find(const struct processes *processes, uint32_t pid)
{
    return roster_find(&processes->by_pid, pid);
}

static const char *keep_name(struct processes *processes, const char *name)
{
    return interner_key(&processes->names, interner_add_string(&processes->names, name));
}

static struct process *start_process(struct processes *processes, const struct capture_event *event,
                                     uint32_t parent_id, const char *name)
{
    struct process *process = MEMORY_NEW(struct process);
    process->row = (struct process_row){.id = ++processes->process_count,
                                        .parent = parent_id,
                                        .pid = event->pid,
                                        .name = keep_name(processes, name),
                                        .start_ns = event->time_ns};
    process->all = processes;
    process->born_ns = event->time_ns;
    roster_add(&processes->by_pid, event->pid, process);
    store_batch_add(processes->batch, TABLE_PROCESSES, &process->row);
    return process;
}

static struct thread *start_thread(struct processes *processes, const struct capture_event *event,
                                   struct process *process, const char *name)
{
    struct thread *thread = MEMORY_NEW(struct thread);
    thread->row = (struct thread_row){.id = ++processes->thread_count,
                                      .process = process->row.id,
                                      .tid = event->tid,
                                      .name = keep_name(processes, name),
                                      .start_ns = event->time_ns};
    thread->process = process;
    thread->settled_ns = event->time_ns;
    if (process->thread_count++ == 0)
        process->first_thread = thread->row.id;
    roster_add(&processes->by_tid, event->tid, thread);
    store_batch_add(processes->batch, TABLE_THREADS, &thread->row);
    return thread;
}

/* The last thread takes its process with it. */
static void end_thread(struct processes *processes, struct thread *thread, uint64_t time_ns)
{
    struct process *process = thread->process;
    if (processes->wait_watcher.context)
        processes->wait_watcher.end_thread(processes->wait_watcher.context, thread, time_ns);
    const struct process_watcher *watcher = &processes->watcher;
    if (watcher->context)
        watcher->end_thread(watcher->context, thread, time_ns);
    thread->row.end_ns = time_ns;
    store_batch_add(processes->batch, TABLE_THREADS, &thread->row);
    roster_remove(&processes->by_tid, thread->row.tid);
    stack_history_release(&thread->history);
    vec_release(&thread->missed_ticks);
    free(thread);
    if (--process->thread_count > 0)
        return;

    if (watcher->context)
        watcher->end_process(watcher->context, process, time_ns);
    process->row.end_ns = time_ns;
    store_batch_add(processes->batch, TABLE_PROCESSES, &process->row);
    roster_remove(&processes->by_pid, process->row.pid);
    address_space_release(&process->space);
    jit_space_end(process->jit);
    free(process);
}

static void end_process(struct processes *processes, uint32_t pid, uint64_t time_ns)
{
    /* Mostly it has only its first thread, and then the search among all is spared. */
    struct thread *first = processes_find_thread(processes, pid);
    if (first && first->process->row.pid == pid)
        end_thread(processes, first, time_ns);
    for (size_t i = processes->by_tid.entries.count; i-- > 0 && processes_find(processes, pid);) {
        struct thread *thread = processes->by_tid.entries.items[i].object;
        if (thread->process->row.pid == pid)
            end_thread(processes, thread, time_ns);
    }
}

struct jit_space *processes_jit_space(struct process *process)
{
    struct process_row since_birth = process->row;
    since_birth.start_ns = process->born_ns;
    if (!process->jit)
        process->jit = jit_space_start(process->all->jit, &since_birth, NULL);
    return process->jit;
}

static void apply_map(void *context, const struct capture_event *event)
{
    struct processes *processes = context;
    const struct capture_map *map = &event->map;
    struct process *process = processes_thread(processes, event)->process;
    struct module *module =
        jit_file_is_dump(map) ? NULL : modules_for_map(processes->modules, event);
    address_space_map(&process->space,
                      (struct mapping){map->start_vaddr, map->start_vaddr + map->size_bytes,
                                       map->file_offset, module});
    if (!module)
        jit_sources_add(&processes_jit_space(process)->sources, event);
}

static void fill_map(void *context, const struct capture_event *event)
{
    struct process *process = context;
    if (!address_space_find(&process->space, event->map.start_vaddr))
        apply_map(process->all, event);
}

bool processes_fill_mappings(struct thread *thread, uint64_t time_ns)
{
    struct process *process = thread->process;
    if (!process->all->has_late_mappings || time_ns < process->fill_ns)
        return false;
    process->fill_ns = time_ns + FILL_EVERY_NS;
    uint32_t change_count = process->space.change_count;
    struct capture_event like = {
        .pid = process->row.pid, .tid = thread->row.tid, .time_ns = time_ns};
    live_process_list_maps(&like, &(struct capture_sink){fill_map, process});
    return process->space.change_count != change_count;
}

/* For a thread whose start was lost, or came before the recording. */
static struct thread *adopt_thread(struct processes *processes, const struct capture_event *event)
{
    CLEANUP(text_release) struct text live_name = {0};
    struct process *process = processes_find(processes, event->pid);
    const char *name = process ? process->row.name : event->pid ? "?" : "swapper";
    if (modules_are_past(processes->modules))
        return start_thread(processes, event,
                            process ? process : start_process(processes, event, 0, name), name);
    CLEANUP(text_release) struct text process_name = {0};
    if (live_process_thread_name(event->pid, event->tid, &live_name))
        name = text_string(&live_name);
    if (!process) {
        bool is_named = live_process_thread_name(event->pid, event->pid, &process_name);
        process = start_process(processes, event, 0, is_named ? text_string(&process_name) : name);
        process->has_stale_mappings = true;
        live_process_birth(event->pid, &process->born_ns);
    }
    return start_thread(processes, event, process, name);
}

struct thread *processes_thread(struct processes *processes, const struct capture_event *event)
{
    struct thread *thread = processes_find_thread(processes, event->tid);
    if (thread && thread->process->row.pid != event->pid) { /* Its end was lost. */
        end_thread(processes, thread, event->time_ns);
        thread = NULL;
    }
    if (!thread)
        thread = adopt_thread(processes, event);
    if (thread->process->has_stale_mappings &&
        (event->kind == CAPTURE_SAMPLE || event->kind == CAPTURE_THREAD_FOUND)) {
        thread->process->has_stale_mappings = false;
        if (!modules_are_past(processes->modules))
            live_process_list_maps(event, &(struct capture_sink){apply_map, processes});
    }
    return thread;
}

static void apply_start(struct processes *processes, const struct capture_event *event)
{
    if (event->tid == event->parent.tid) { /* Only an imported file can say so. */
        processes_thread(processes, event);
        return;
    }
    bool is_process = event->pid != event->parent.pid;
    if (is_process)
        end_process(processes, event->pid, event->time_ns);
    struct thread *namesake = processes_find_thread(processes, event->tid);
    if (namesake)
        end_thread(processes, namesake, event->time_ns);

    struct capture_event as_parent = *event;
    as_parent.pid = event->parent.pid;
    as_parent.tid = event->parent.tid;
    const struct thread *parent = processes_thread(processes, &as_parent);
    struct process *process = parent->process;
    if (is_process) {
        process = start_process(processes, event, process->row.id, parent->row.name);
        address_space_copy(&process->space, &parent->process->space);
        process->has_stale_mappings = parent->process->has_stale_mappings;
        if (parent->process->jit)
            process->jit = jit_space_start(processes->jit, &process->row, parent->process->jit);
    }
    start_thread(processes, event, process, parent->row.name);
}

static void apply_exec(struct processes *processes, const struct capture_event *event)
{
    const struct process *before = processes_find(processes, event->pid);
    uint32_t parent_id = before ? before->row.id : 0;
    end_process(processes, event->pid, event->time_ns);
    struct thread *namesake = processes_find_thread(processes, event->tid);
    if (namesake)
        end_thread(processes, namesake, event->time_ns);
    struct process *process = start_process(processes, event, parent_id, event->name);
    process->is_new_program = true;
    start_thread(processes, event, process, event->name);
}

static void apply_end(struct processes *processes, const struct capture_event *event)
{
    struct thread *thread = processes_find_thread(processes, event->tid);
    if (!thread)
        return;
    /* The kernel lets go of a privileged program during its exec, before anything is mapped. */
    if (thread->process->is_new_program && !thread->process->space.mappings.count &&
        !thread->process->has_stale_mappings && !processes->has_noted_privileged &&
        !modules_are_past(processes->modules)) {
        processes->has_noted_privileged = true;
        notes_add(processes->batch,
                  "%s was not sampled, nor were its children: the kernel does not allow that for a "
                  "set-uid or unreadable program; record a plain, readable copy of it",
                  thread->process->row.name);
    }
    end_thread(processes, thread, event->time_ns);
}

void processes_rename_thread(struct processes *processes, struct thread *thread, const char *name)
{
    thread->row.name = keep_name(processes, name);
    store_batch_add(processes->batch, TABLE_THREADS, &thread->row);
}

static void apply_rename(struct processes *processes, const struct capture_event *event)
{
    struct thread *thread = processes_thread(processes, event);
    processes_rename_thread(processes, thread, event->name);
    /* In a perf.data this also names a process that was there before, or an old kernel's exec. */
    if (modules_are_past(processes->modules) && event->pid == event->tid) {
        thread->process->row.name = thread->row.name;
        store_batch_add(processes->batch, TABLE_PROCESSES, &thread->process->row);
    }
}

void processes_apply(struct processes *processes, const struct capture_event *event)
{
    switch (event->kind) {
    case CAPTURE_THREAD_START:
        apply_start(processes, event);
        break;
    case CAPTURE_THREAD_FOUND:
        processes_thread(processes, event);
        break;
    case CAPTURE_THREAD_END:
        apply_end(processes, event);
        break;
    case CAPTURE_EXEC:
        apply_exec(processes, event);
        break;
    case CAPTURE_RENAME:
        apply_rename(processes, event);
        break;
    case CAPTURE_MAP:
        apply_map(processes, event);
        break;
    case CAPTURE_LOST_RECORDS:
        VEC_EACH(entry, &processes->by_pid.entries)
            ((struct process *)entry->object)->has_stale_mappings = true;
        break;
    default:
        break;
    }
}

size_t processes_end_all(struct processes *processes, uint64_t time_ns)
{
    size_t process_count = processes->by_pid.entries.count;
    while (processes->by_tid.entries.count)
        end_thread(processes, processes->by_tid.entries.items[0].object, time_ns);
    return process_count;
}

void processes_release(struct processes *processes)
{
    processes_end_all(processes, 0);
    roster_release(&processes->by_pid);
    roster_release(&processes->by_tid);
    interner_release(&processes->names);
}
