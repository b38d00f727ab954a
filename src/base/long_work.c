#include "base/long_work.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/os_clock.h"
#include "base/os_file.h"
#include "base/os_interrupt.h"
#include "base/os_terminal.h"
#include "base/os_thread.h"
#include "base/status_line.h"
#include "base/units.h"
#include "base/vec.h"

#define QUIET_NS (500 * NS_PER_MS)
#define REDRAW_EVERY_NS (100 * NS_PER_MS)

/* These are written without a lock. A mixture of two stages shows for one moment at most. */
static struct {
    const char *_Atomic verb, *_Atomic noun;
    _Atomic uint64_t done, total;
} stage;

static struct {
    atomic_bool is_on;
    struct os_thread *thread;
    uint64_t start_ns;

    struct os_monitor *monitor; /* Guards the rest. */
    struct status_line line;
    bool has_yielded;
    VEC(char *) unfinished_paths;
} watch;

static void draw(uint64_t elapsed_ns)
{
    const char *verb = stage.verb;
    uint64_t done = stage.done, total = stage.total;
    CLEANUP(text_release) struct text status = {0};
    if (!verb || (total && done >= total))
        text_append_string(&status, "hotspur: working");
    else
        text_printf(&status, "hotspur: %s %s", verb, stage.noun);
    if (done < total)
        text_printf(&status, " %d%%", (int)(100.0 * (double)done / (double)total));
    text_printf(&status, ", %.1f s", units_seconds(elapsed_ns));
    status_line_show(&watch.line, text_string(&status));
}

/* The lock is never given back, so nothing is drawn or begun afterwards. */
static void obey_any_interrupt(void)
{
    if (!os_interrupt_has_come())
        return;
    os_monitor_lock(watch.monitor);
    VEC_EACH(path, &watch.unfinished_paths)
        os_file_remove(*path);
    status_line_erase(&watch.line);
    os_interrupt_obey();
}

static void keep_watch(void *context)
{
    (void)context;
    while (watch.is_on) {
        uint64_t elapsed_ns = os_clock_monotonic_ns() - watch.start_ns;
        os_monitor_lock(watch.monitor);
        if (elapsed_ns >= QUIET_NS && watch.line.is_enabled && !watch.has_yielded)
            draw(elapsed_ns);
        os_monitor_unlock(watch.monitor);
        os_interrupt_wait(REDRAW_EVERY_NS);
        obey_any_interrupt();
    }
}

void long_work_begin(bool shows_status)
{
    watch.start_ns = os_clock_monotonic_ns();
    watch.monitor = os_monitor_create();
    watch.line = shows_status ? status_line_for_terminal() : (struct status_line){0};
    watch.has_yielded = false;
    watch.is_on = true;
    os_interrupt_catch();
    CLEANUP(error_cleanup) struct error *error = os_thread_start(keep_watch, NULL, &watch.thread);
    if (error)
        long_work_end();
}

void long_work_end(void)
{
    if (!atomic_exchange(&watch.is_on, false))
        return;
    os_interrupt_wake();
    os_thread_join(TAKE(watch.thread));
    status_line_erase(&watch.line);
    os_interrupt_release();
    obey_any_interrupt();
    VEC_EACH(path, &watch.unfinished_paths)
        free(*path);
    vec_release(&watch.unfinished_paths);
    os_monitor_destroy(TAKE(watch.monitor));
}

void long_work_tell(const char *verb, const char *noun, uint64_t done, uint64_t total)
{
    if (!watch.is_on)
        return;
    atomic_store_explicit(&stage.done, done, memory_order_relaxed);
    atomic_store_explicit(&stage.total, total, memory_order_relaxed);
    atomic_store_explicit(&stage.noun, noun, memory_order_relaxed);
    atomic_store_explicit(&stage.verb, verb, memory_order_release);
}

void long_work_yield_to(FILE *stream)
{
    if (!watch.is_on)
        return;
    os_monitor_lock(watch.monitor);
    if (watch.line.is_enabled && !watch.has_yielded && !os_terminal_is_file(stream)) {
        watch.has_yielded = true;
        status_line_erase(&watch.line);
    }
    os_monitor_unlock(watch.monitor);
}

void long_work_resume(void)
{
    if (!watch.is_on)
        return;
    fflush(stdout);
    os_monitor_lock(watch.monitor);
    watch.has_yielded = false;
    os_monitor_unlock(watch.monitor);
}

void long_work_add_unfinished(const char *path)
{
    if (!watch.is_on)
        return;
    os_monitor_lock(watch.monitor);
    VEC_PUSH(&watch.unfinished_paths, memory_copy_string(path));
    os_monitor_unlock(watch.monitor);
}

void long_work_keep(const char *path)
{
    if (!watch.is_on)
        return;
    os_monitor_lock(watch.monitor);
    __auto_type paths = &watch.unfinished_paths;
    for (size_t i = paths->count; i-- > 0;) {
        if (strcmp(paths->items[i], path) == 0) {
            free(paths->items[i]);
            paths->items[i] = paths->items[--paths->count];
        }
    }
    os_monitor_unlock(watch.monitor);
}
