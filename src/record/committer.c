#include "record/committer.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_thread.h"
#include "record/jit/rows.h"

struct committer {
    struct store_writer *writer;
    struct history *history;
    struct resolver *resolver;
    struct os_thread *thread;
    struct os_monitor *monitor;
    bool must_stop;
    atomic_bool is_busy, has_failed;
    /* These belong to the thread while it is busy. */
    struct store_batch *batch;
    module_objects objects;
    struct jit_names jit_names;
    struct error *failure;
};

static struct error *commit(struct committer *committer)
{
    size_t count = 0;
    const struct module_row *modules = store_batch_rows(committer->batch, TABLE_MODULES, &count);
    for (size_t i = 0; i < count; i++)
        resolver_add_module(committer->resolver, &modules[i], committer->objects.items[i]);
    resolver_name_addresses(committer->resolver, committer->batch);
    jit_rows_add(committer->resolver, &committer->jit_names, committer->batch);
    if (!committer->history)
        return store_writer_commit(committer->writer, committer->batch);
    history_hold(committer->history, committer->batch);
    return NULL;
}

static void run(void *context)
{
    struct committer *committer = context;
    os_monitor_lock(committer->monitor);
    while (committer->is_busy || !committer->must_stop) {
        if (!committer->is_busy) {
            os_monitor_wait(committer->monitor);
            continue;
        }
        os_monitor_unlock(committer->monitor);
        if (!committer->failure)
            committer->failure = commit(committer);
        committer->has_failed = committer->failure != NULL;
        store_batch_clear(committer->batch);
        committer->objects.count = 0;
        jit_names_release(&committer->jit_names);
        os_monitor_lock(committer->monitor);
        committer->is_busy = false;
        os_monitor_wake_all(committer->monitor);
    }
    os_monitor_unlock(committer->monitor);
}

struct error *committer_start(struct store_writer *writer, struct history *history,
                              struct resolver *resolver, struct committer **out)
{
    struct committer *committer = MEMORY_NEW(struct committer);
    committer->writer = writer;
    committer->history = history;
    committer->resolver = resolver;
    committer->monitor = os_monitor_create();
    committer->batch = store_batch_create();
    struct error *error = os_thread_start(run, committer, &committer->thread);
    if (error)
        error_destroy(committer_stop(committer));
    else
        *out = committer;
    return error;
}

void committer_wait(struct committer *committer)
{
    os_monitor_lock(committer->monitor);
    while (committer->is_busy)
        os_monitor_wait(committer->monitor);
    os_monitor_unlock(committer->monitor);
}

void committer_submit(struct committer *committer, struct store_batch *batch,
                      module_objects *objects, struct jit_names *jit_names)
{
    committer_wait(committer);
    os_monitor_lock(committer->monitor);
    store_batch_swap(committer->batch, batch);
    module_objects emptied = committer->objects;
    committer->objects = *objects;
    *objects = emptied;
    committer->jit_names = *jit_names;
    *jit_names = (struct jit_names){0};
    committer->is_busy = true;
    os_monitor_wake_all(committer->monitor);
    os_monitor_unlock(committer->monitor);
}

bool committer_is_busy(struct committer *committer)
{
    return committer->is_busy;
}

bool committer_has_failed(struct committer *committer)
{
    return committer->has_failed;
}

struct error *committer_stop(struct committer *committer)
{
    os_monitor_lock(committer->monitor);
    committer->must_stop = true;
    os_monitor_wake_all(committer->monitor);
    os_monitor_unlock(committer->monitor);
    os_thread_join(committer->thread);

    struct error *failure = committer->failure;
    os_monitor_destroy(committer->monitor);
    store_batch_destroy(committer->batch);
    vec_release(&committer->objects);
    free(committer);
    return failure;
}
