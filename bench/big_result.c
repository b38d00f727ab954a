/* big_result.c: writes a made-up result of any size. Usage: big_result PATH SAMPLES STACKS
 * Its stacks are a random tree over 20,000 functions, about 25 deep, run by 16 threads. */
#include <stdlib.h>

#include "base/hash.h"
#include "base/units.h"
#include "store/writer.h"

enum {
    FUNCTION_COUNT = 20000,
    THREAD_COUNT = 16,
    COMMIT_SAMPLE_COUNT = 100000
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

static struct error *write_result(const char *path, uint64_t sample_count, uint32_t stack_count)
{
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(os_output_create(path, &output));
    TRY(store_writer_create(output, &writer));
    uint64_t random = 0;
    add_dictionaries(batch, stack_count, &random);
    for (uint64_t i = 0; i < sample_count; i++) {
        /* Each stack belongs to one thread, and some are far hotter than others. */
        struct sample_row sample = {
            .time_ns = i * NS_PER_MS / THREAD_COUNT, .weight = NS_PER_MS, .event = 1};
        sample.stack = 1 + pick(&random, 1 + pick(&random, stack_count));
        sample.thread = sample.cpu = 1 + sample.stack % THREAD_COUNT;
        store_batch_add(batch, TABLE_SAMPLES, &sample);
        if (i % COMMIT_SAMPLE_COUNT == 0) {
            TRY(store_writer_commit(writer, batch));
            store_batch_clear(batch);
        }
    }
    store_batch_set_statistic(batch, STATISTIC_END_NS, sample_count * NS_PER_MS / THREAD_COUNT);
    store_batch_set_statistic(batch, STATISTIC_FINISHED, 1);
    TRY(store_writer_commit(writer, batch));
    return store_writer_finish(writer);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    CLEANUP(error_cleanup)
    struct error *error =
        write_result(argv[1], strtoull(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
    if (error)
        fprintf(stderr, "%s\n", error_message(error));
    return error != NULL;
}
