/* big_result.c: writes a made-up result of any size. Usage: big_result PATH SAMPLES STACKS [tasks]
 * Its stacks are a random tree over 20,000 functions, about 25 deep, run by 16 threads.
 * With `tasks` there are four nested tasks for each sample, and frames, a counter, markers,
 * metadata and relations. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/units.h"
#include "query/stored_sums.h"
#include "store/task_lanes.h"
#include "store/writer.h"

enum {
    FUNCTION_COUNT = 20000,
    THREAD_COUNT = 16,
    COMMIT_SAMPLE_COUNT = 100000,
    TASK_NAME_COUNT = 40,
    JOB_TASK_COUNT = 4,
    FRAME_SAMPLE_COUNT = 16 * THREAD_COUNT,
    DOMAIN = TASK_NAME_COUNT + 1, /* These follow the tasks' names among the strings. */
    LABEL
};

static uint32_t pick(uint64_t *state, uint64_t count)
{
    return (uint32_t)(hash_u64(++*state) % count);
}

static void add_dictionaries(struct store_batch *batch, uint32_t stack_count, uint64_t *random)
{
    store_batch_add(batch, TABLE_EVENTS,
                    &(struct event_row){"cpu-clock", NS_PER_MS, EVENT_WEIGHS_NS});
    store_batch_add(batch, TABLE_MODULES, &(struct module_row){.path = "big"});
    store_batch_add(batch, TABLE_PROCESSES,
                    &(struct process_row){.id = 1, .pid = 1, .name = "big"});
    for (uint32_t id = 1; id <= THREAD_COUNT; id++)
        store_batch_add(batch, TABLE_THREADS,
                        &(struct thread_row){.id = id, .process = 1, .tid = id, .name = "worker"});
    for (uint32_t id = 1; id <= FUNCTION_COUNT; id++) {
        char name[32];
        snprintf(name, sizeof name, "function_%u", id);
        store_batch_add(batch, TABLE_ADDRESSES, &(struct address_row){.module = 1, .offset = id});
        store_batch_add(batch, TABLE_FUNCTIONS, &(struct function_row){.name = name, .module = 1});
        store_batch_add(batch, TABLE_LOCATIONS, &(struct location_row){.function = id});
        store_batch_add(batch, TABLE_SYMBOLS, &(struct symbol_row){.address = id, .location = id});
    }
    for (uint32_t id = 1; id <= stack_count; id++) {
        uint32_t parent = id - 1 - pick(random, id / 2 + 1) % id;
        uint32_t address = 1 + pick(random, 1 + pick(random, FUNCTION_COUNT));
        store_batch_add(batch, TABLE_STACKS, &(struct stack_row){parent, address});
    }
}

struct annotator {
    struct store_batch *batch;
    uint64_t random, last_id;
    uint32_t task_stack_count;
};

static void add_names(struct store_batch *batch)
{
    for (uint32_t id = 1; id <= TASK_NAME_COUNT; id++) {
        char name[32];
        snprintf(name, sizeof name, "task_%u", id);
        store_batch_add(batch, TABLE_STRINGS, &(struct string_row){name});
        store_batch_add(batch, TABLE_TASK_TYPES,
                        &(struct task_type_row){.name = id, .domain = DOMAIN});
    }
    store_batch_add(batch, TABLE_STRINGS, &(struct string_row){"big"});
    store_batch_add(batch, TABLE_STRINGS, &(struct string_row){"load"});
    store_batch_add(batch, TABLE_COUNTERS, &(struct counter_row){LABEL, DOMAIN, 1});
}

/* A job fills most of the millisecond around its sample. It holds two tasks, and the second of
 * those holds a third. Their names follow from the code that is sampled. Gives the task stack of
 * the sample. */
static uint32_t add_job(struct annotator *annotator, const struct sample_row *sample)
{
    static const struct {
        uint64_t start_us, end_us;
        int parent;
    } shapes[JOB_TASK_COUNT] = {{0, 950, -1}, {20, 300, 0}, {350, 900, 0}, {450, 700, 2}};
    static const int order_of_ends[JOB_TASK_COUNT] = {1, 3, 2, 0};
    struct task_row tasks[JOB_TASK_COUNT];
    uint32_t task_stack = 0;
    uint64_t origin_ns = sample->time_ns - sample->time_ns % NS_PER_MS;
    for (int i = 0; i < JOB_TASK_COUNT; i++) {
        const uint32_t names_per_shape = TASK_NAME_COUNT / JOB_TASK_COUNT;
        struct task_row *task = &tasks[i], *parent = i ? &tasks[shapes[i].parent] : NULL;
        *task = (struct task_row){
            .start_ns =
                origin_ns + shapes[i].start_us * NS_PER_US + pick(&annotator->random, 10000),
            .duration_ns = (shapes[i].end_us - shapes[i].start_us) * NS_PER_US +
                           pick(&annotator->random, 30000),
            .id = ++annotator->last_id,
            .parent = parent ? parent->id : 0,
            .type = 1 + i * names_per_shape + hash_u64(sample->stack + i) % names_per_shape,
            .thread = sample->thread,
            .flags = task_depth_flags(parent ? task_depth(parent) + 1 : 1),
        };
        if (parent)
            parent->nested_ns += task->duration_ns;
        if (sample->time_ns - task->start_ns >= task->duration_ns)
            continue;
        store_batch_add(annotator->batch, TABLE_TASK_STACKS,
                        &(struct task_stack_row){task_stack, task->type, task->id,
                                                 .parent_task = task->parent});
        task_stack = ++annotator->task_stack_count;
    }
    for (int i = 0; i < JOB_TASK_COUNT; i++)
        store_batch_add(annotator->batch, TABLE_TASKS, &tasks[order_of_ends[i]]);
    return task_stack;
}

/* The job that was added last gets a value, and depends on the one before it. */
static void add_frame(struct annotator *annotator, uint64_t number, uint64_t time_ns)
{
    struct store_batch *batch = annotator->batch;
    uint64_t job = annotator->last_id - JOB_TASK_COUNT + 1, load = pick(&annotator->random, 1000);
    uint64_t duration_ns = 12 * NS_PER_MS + load * 3 * NS_PER_US;
    store_batch_add(batch, TABLE_FRAMES,
                    &(struct frame_row){time_ns - duration_ns, duration_ns, ++annotator->last_id,
                                        number, DOMAIN, .process = 1});
    store_batch_add(batch, TABLE_COUNTER_VALUES,
                    &(struct counter_value_row){time_ns, load, .counter = 1, .thread = 1});
    store_batch_add(batch, TABLE_MARKERS,
                    &(struct marker_row){time_ns, ++annotator->last_id, .name = LABEL,
                                         .scope = SCOPE_THREAD, .thread = 1});
    store_batch_add(batch, TABLE_METADATA,
                    &(struct metadata_row){time_ns, job, SCOPE_TASK, .key = LABEL, .number = load});
    store_batch_add(
        batch, TABLE_RELATIONS,
        &(struct relation_row){time_ns, job, job - JOB_TASK_COUNT, RELATION_IS_DEPENDENT_ON});
}

/* The threads take turns, so that each has one sample and one job in every millisecond. */
static void annotate(struct annotator *annotator, uint64_t number, struct sample_row *sample)
{
    sample->thread = sample->cpu = 1 + number % THREAD_COUNT;
    sample->stack =
        MAX(sample->stack / THREAD_COUNT * THREAD_COUNT, THREAD_COUNT) - number % THREAD_COUNT;
    sample->task_stack = add_job(annotator, sample);
    if (number % FRAME_SAMPLE_COUNT == FRAME_SAMPLE_COUNT - 1)
        add_frame(annotator, 1 + number / FRAME_SAMPLE_COUNT, sample->time_ns);
}

static struct error *write_result(const char *path, uint64_t sample_count, uint32_t stack_count,
                                  bool has_tasks)
{
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(os_output_create(path, &output));
    TRY(store_writer_create(output, &writer));
    uint64_t random = 0;
    add_dictionaries(batch, stack_count, &random);
    struct annotator annotator = {.batch = batch};
    if (has_tasks)
        add_names(batch);
    for (uint64_t i = 0; i < sample_count; i++) {
        /* Each stack belongs to one thread, and some are far hotter than others. */
        struct sample_row sample = {
            .time_ns = i * NS_PER_MS / THREAD_COUNT, .weight = NS_PER_MS, .event = 1};
        sample.stack = 1 + pick(&random, 1 + pick(&random, stack_count));
        sample.thread = sample.cpu = 1 + sample.stack % THREAD_COUNT;
        if (has_tasks)
            annotate(&annotator, i, &sample);
        store_batch_add(batch, TABLE_SAMPLES, &sample);
        if (i % COMMIT_SAMPLE_COUNT == 0) {
            TRY(store_writer_commit(writer, batch));
            store_batch_clear(batch);
        }
    }
    store_batch_set_statistic(batch, STATISTIC_END_NS, sample_count * NS_PER_MS / THREAD_COUNT);
    store_batch_set_statistic(batch, STATISTIC_FINISHED, 1);
    TRY(store_writer_commit(writer, batch));
    TRY(stored_sums_add(path, writer));
    return store_writer_finish(writer);
}

int main(int argc, char **argv)
{
    if (argc != 4 && argc != 5)
        return 2;
    CLEANUP(error_cleanup)
    struct error *error =
        write_result(argv[1], strtoull(argv[2], NULL, 10), strtoul(argv[3], NULL, 10), argc == 5);
    if (error)
        fprintf(stderr, "%s\n", error_message(error));
    return error != NULL;
}
