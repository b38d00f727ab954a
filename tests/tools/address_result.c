/* address_result.c: lets tests choose the addresses of a result, and see all that it says of them.
 *
 *   address_result write BINARY RESULT    one sample at each hexadecimal address on standard input
 *   address_result read RESULT            a line for each frame of each address, innermost first */
#include <inttypes.h>
#include <string.h>

#include "record/modules.h"
#include "store/writer.h"

static struct error *add_module(const char *path, struct store_batch *batch)
{
    CLEANUP(object_file_cleanup) struct object_file *object = NULL;
    TRY(object_file_open(path, &object));
    struct module_row module = {.path = path};
    modules_describe_file(object, &module);
    store_batch_add(batch, TABLE_MODULES, &module);
    return NULL;
}

static void add_samples(struct store_batch *batch)
{
    store_batch_add(batch, TABLE_EVENTS, &(struct event_row){"cpu-clock", 1000, EVENT_WEIGHS_NS});
    store_batch_add(batch, TABLE_PROCESSES, &(struct process_row){.id = 1});
    store_batch_add(batch, TABLE_THREADS, &(struct thread_row){.id = 1, .process = 1});
    uint64_t vaddr = 0;
    for (uint32_t id = 1; scanf("%" SCNx64, &vaddr) == 1; id++) {
        store_batch_add(batch, TABLE_ADDRESSES,
                        &(struct address_row){.module = 1, .offset = vaddr});
        store_batch_add(batch, TABLE_STACKS, &(struct stack_row){.address = id});
        store_batch_add(batch, TABLE_SAMPLES,
                        &(struct sample_row){.weight = 1000, .thread = 1, .event = 1, .stack = id});
    }
    store_batch_set_statistic(batch, STATISTIC_FINISHED, 1);
}

static struct error *write_result(const char *binary, const char *path)
{
    CLEANUP(store_batch_cleanup) struct store_batch *batch = store_batch_create();
    TRY(add_module(binary, batch));
    add_samples(batch);
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    TRY(os_output_create(path, &output));
    TRY(store_writer_create(output, &writer));
    TRY(store_writer_commit(writer, batch));
    return store_writer_finish(writer);
}

static void print_chain(const struct store_reader *result, uint64_t vaddr, uint32_t id)
{
    const struct location_row *locations = store_reader_rows(result, TABLE_LOCATIONS);
    const struct function_row *functions = store_reader_rows(result, TABLE_FUNCTIONS);
    const struct file_row *files = store_reader_rows(result, TABLE_FILES);
    for (; id; id = locations[id].caller) {
        const struct function_row *function = &functions[locations[id].function];
        printf("%" PRIx64 "\t%s\t%s\t%s\t%" PRIu32 "\t%" PRIu32 "\t", vaddr, function->name,
               function->parameters, files[locations[id].file].path, locations[id].line,
               function->flags);
        for (const char *at = function->aliases; *at; at++)
            putchar(*at == '\n' ? '|' : *at);
        putchar('\n');
    }
}

static struct error *read_result(const char *path)
{
    CLEANUP(store_reader_cleanup) struct store_reader *result = NULL;
    TRY(store_reader_open(path, &result));
    const struct address_row *addresses = store_reader_rows(result, TABLE_ADDRESSES);
    const struct symbol_row *symbols = store_reader_rows(result, TABLE_SYMBOLS);
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_SYMBOLS); id++)
        print_chain(result, addresses[id].offset, symbols[id].location);
    return NULL;
}

static struct error *run(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "write") == 0)
        return write_result(argv[2], argv[3]);
    if (argc == 3 && strcmp(argv[1], "read") == 0)
        return read_result(argv[2]);
    return error_new(ERROR_USAGE, "give 'write BINARY RESULT' or 'read RESULT'");
}

int main(int argc, char **argv)
{
    CLEANUP(error_cleanup) struct error *error = run(argc, argv);
    if (error)
        fprintf(stderr, "address_result: %s\n", error_message(error));
    return error != NULL;
}
