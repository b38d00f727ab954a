/* sample_keys.c: the keys that say where a sample was taken, and of what. */
#include <inttypes.h>

#include "analysis/event_name.h"
#include "profile/job_clock.h"
#include "query/key.h"
#include "query/waits/wait_rows.h"

/* Ids repeat from host to host, so in a job the rank follows. */
static struct cell show_name_and_id(const struct key_use *use, const struct profile_part *part,
                                    const char *name, uint32_t id)
{
    const char *text = arena_printf(use->arena, "%s (%" PRIu32 ")", *name ? name : "[unnamed]", id);
    if (*profile_part_job(part))
        text = arena_printf(use->arena, "%s, rank %" PRIu32, text, profile_part_rank(part));
    return cell_text(text);
}

static void spell_name_and_id(const struct key_use *use, const char *name, uint32_t id,
                              struct spellings *out)
{
    VEC_PUSH(&out->texts, name);
    VEC_PUSH(&out->texts, arena_printf(use->arena, "%" PRIu32, id));
}

static const struct thread_row *thread_at(const struct key_use *use, uint64_t id)
{
    const struct thread_row *threads = profile_rows(use->profile, TABLE_THREADS);
    return &threads[id];
}

static uint64_t thread_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return sample->thread;
}

static struct cell show_thread(const struct key_use *use, uint64_t raw)
{
    if (!raw)
        return cell_text("[no thread]");
    return show_name_and_id(use, profile_part_of(use->profile, TABLE_THREADS, (uint32_t)raw),
                            thread_at(use, raw)->name, thread_at(use, raw)->tid);
}

static void spell_thread(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    spell_name_and_id(use, thread_at(use, raw)->name, thread_at(use, raw)->tid, out);
}

const struct key thread_key = {
    .column = {"thread", "Thread", STYLE_TEXT, 0, "By name, by id, or as 'NAME (ID)'"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_THREAD,
    .of_sample = thread_of,
    .sample_columns = COLUMN_OF(sample, thread),
    .show = show_thread,
    .spell = spell_thread,
};

static const struct process_row *process_at(const struct key_use *use, uint64_t id)
{
    const struct process_row *processes = profile_rows(use->profile, TABLE_PROCESSES);
    return &processes[id];
}

static uint64_t process_of(const struct key_use *use, const struct sample_row *sample)
{
    return thread_at(use, sample->thread)->process;
}

static struct cell show_process(const struct key_use *use, uint64_t raw)
{
    return show_name_and_id(use, profile_part_of(use->profile, TABLE_PROCESSES, (uint32_t)raw),
                            process_at(use, raw)->name, process_at(use, raw)->pid);
}

static void spell_process(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    spell_name_and_id(use, process_at(use, raw)->name, process_at(use, raw)->pid, out);
}

const struct key process_key = {
    .column = {"process", "Process", STYLE_TEXT, 0, "By name, by id, or as 'NAME (ID)'"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_PROCESS,
    .of_sample = process_of,
    .sample_columns = COLUMN_OF(sample, thread),
    .show = show_process,
    .spell = spell_process,
};

static struct cell show_program(const struct key_use *use, uint64_t raw)
{
    return cell_text(*process_at(use, raw)->name ? process_at(use, raw)->name : "[unnamed]");
}

const struct key program_key = {
    .column = {"program", "Program", STYLE_TEXT, 0, "The name of the process, without its id"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_PROCESS,
    .of_sample = process_of,
    .sample_columns = COLUMN_OF(sample, thread),
    .show = show_program,
};

static uint64_t cpu_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return wait_sample_state(sample) ? SAMPLE_CPU_UNKNOWN : sample->cpu;
}

static struct cell show_cpu(const struct key_use *use, uint64_t raw)
{
    (void)use;
    return raw == SAMPLE_CPU_UNKNOWN ? cell_text("") : cell_integer((int64_t)raw);
}

const struct key cpu_key = {
    .column = {"cpu", "CPU", STYLE_NUMBER, COLUMN_RISING, "The number of the logical CPU"},
    .of_sample = cpu_of,
    .sample_columns = COLUMN_OF(sample, cpu) | COLUMN_OF(sample, flags),
    .show = show_cpu,
};

static uint64_t event_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return sample->event;
}

static struct cell show_event(const struct key_use *use, uint64_t raw)
{
    const struct event_row *events = profile_rows(use->profile, TABLE_EVENTS);
    return cell_text(events[raw].name);
}

/* `cycles` is also cycles:ppp, and the cycles of every kind of core. */
static void spell_event(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    struct event_name name = event_name_parse(show_event(use, raw).text);
    VEC_PUSH(&out->texts, arena_copy(use->arena, name.base, name.base_length));
}

const struct key event_key = {
    .column = {"event", "Event", STYLE_TEXT, 0, "What was sampled, such as cpu-clock"},
    .flags = KEY_OF_EVENTS,
    .of_sample = event_of,
    .sample_columns = COLUMN_OF(sample, event),
    .show = show_event,
    .spell = spell_event,
};

static struct cell show_host(const struct key_use *use, uint64_t raw)
{
    const struct profile_part *part = profile_part_of(use->profile, TABLE_THREADS, (uint32_t)raw);
    return cell_text(store_reader_property(part->reader, PROPERTY_HOST));
}

const struct key host_key = {
    .column = {"host", "Host", STYLE_TEXT, 0, "The machine that it was recorded on"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_PROCESS,
    .of_sample = thread_of,
    .sample_columns = COLUMN_OF(sample, thread),
    .show = show_host,
};

static struct cell show_rank(const struct key_use *use, uint64_t raw)
{
    const struct profile_part *part = profile_part_of(use->profile, TABLE_THREADS, (uint32_t)raw);
    return *profile_part_job(part) ? cell_integer(profile_part_rank(part)) : (struct cell){0};
}

const struct key rank_key = {
    .column = {"rank", "Rank", STYLE_NUMBER, COLUMN_RISING | COLUMN_TELLS_NONE,
               "In a job of mpirun, srun or torchrun"},
    .facet = FACET_PROCESS,
    .of_sample = thread_of,
    .sample_columns = COLUMN_OF(sample, thread),
    .show = show_rank,
};

static uint64_t fiber_of(const struct key_use *use, const struct sample_row *sample)
{
    (void)use;
    return sample->fiber;
}

static struct cell show_fiber(const struct key_use *use, uint64_t raw)
{
    const struct fiber_row *fibers = profile_rows(use->profile, TABLE_FIBERS);
    if (*fibers[raw].name)
        return cell_text(fibers[raw].name);
    return raw ? cell_text(arena_printf(use->arena, "fiber %" PRIu64, raw)) : (struct cell){0};
}

static void spell_fiber(const struct key_use *use, uint64_t raw, struct spellings *out)
{
    if (raw)
        VEC_PUSH(&out->texts, arena_printf(use->arena, "%" PRIu64, raw));
}

const struct key fiber_key = {
    .column = {"fiber", "Fiber", STYLE_TEXT, COLUMN_TELLS_NONE,
               "By the name that the program gave it, or by number"},
    .flags = KEY_SAME_FOR_LIKE_TASKS,
    .facet = FACET_INSTANCE,
    .of_sample = fiber_of,
    .sample_columns = COLUMN_OF(sample, fiber),
    .show = show_fiber,
    .spell = spell_fiber,
};
