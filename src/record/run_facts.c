#include "record/run_facts.h"

#include <inttypes.h>
#include <string.h>

#include "base/os_clock.h"
#include "base/shell_word.h"
#include "capture/live_process.h"
#include "capture/machine.h"

void run_facts_add(struct store_batch *batch, char *const *argv)
{
    CLEANUP(text_release) struct text command = {0};
    for (char *const *word = argv; word && *word; word++) {
        text_append_string(&command, word == argv ? "" : " ");
        shell_word_append(&command, *word);
    }
    CLEANUP(arena_release) struct arena arena = {0};
    struct machine machine = machine_describe(&arena);
    store_batch_set_property(batch, PROPERTY_VERSION, HOTSPUR_VERSION);
    store_batch_set_property(batch, PROPERTY_COMMAND, text_string(&command));
    store_batch_set_property(batch, PROPERTY_DIRECTORY, machine.directory);
    store_batch_set_property(batch, PROPERTY_HOST, machine.host);
    store_batch_set_property(batch, PROPERTY_SYSTEM, machine.system);
    store_batch_set_property(batch, PROPERTY_CPU_MODEL, machine.cpu_model);
    store_batch_set_statistic(batch, STATISTIC_CPU_COUNT, machine.cpu_count);
}

void run_facts_add_anchor(struct store_batch *batch)
{
    struct anchor_row anchor = {.wall_ns = os_clock_wall_ns()};
    anchor.time_ns = os_clock_monotonic_ns();
    anchor.tsc = __builtin_ia32_rdtsc();
    store_batch_add(batch, TABLE_ANCHORS, &anchor);
}

void run_facts_add_attached(struct store_batch *batch, const uint32_t *pids, size_t count)
{
    CLEANUP(text_release) struct text ids = {0}, words = {0}, command = {0};
    for (size_t i = 0; i < count; i++)
        text_printf(&ids, "%s%" PRIu32, i ? "," : "", pids[i]);
    store_batch_set_property(batch, PROPERTY_ATTACHED, count ? text_string(&ids) : "system");
    if (!count || !live_process_command(pids[0], &words))
        return;
    for (size_t at = 0; at < words.length; at += strlen(words.data + at) + 1) {
        text_append_string(&command, at && words.data[at] ? " " : "");
        if (words.data[at]) /* A program that sets its title pads it with NULs. */
            shell_word_append(&command, words.data + at);
    }
    store_batch_set_property(batch, PROPERTY_COMMAND, text_string(&command));
}
