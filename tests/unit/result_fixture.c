#include "result_fixture.h"

#include <stdlib.h>

#include "base/memory.h"
#include "query/view.h"
#include "store/writer.h"
#include "testing.h"

enum {
    ADDRESS_SPACING = 16
};

/* Gives the id for `key`, and whether it is new. */
static bool claim(struct result_fixture *fixture, enum table table, const void *key,
                  size_t size_bytes, uint32_t *id_out)
{
    uint32_t old_count = interner_count(&fixture->ids[table]);
    *id_out = interner_add(&fixture->ids[table], key, size_bytes);
    return *id_out > old_count;
}

/* For rows of numbers without padding. */
static uint32_t intern_row(struct result_fixture *fixture, enum table table, const void *row)
{
    uint32_t id = 0;
    if (claim(fixture, table, row, schema_tables[table].row_bytes, &id))
        store_batch_add(fixture->batch, table, row);
    return id;
}

/* Ends the text at the separator, and gives what followed that, or NULL. */
static char *cut_at(char *text, const char *separator)
{
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

struct result_fixture *result_fixture_create(void)
{
    struct result_fixture *fixture = MEMORY_NEW(struct result_fixture);
    struct store_batch *batch = fixture->batch = store_batch_create();
    store_batch_set_property(batch, PROPERTY_COMMAND, "app --fast");
    store_batch_set_property(batch, PROPERTY_HOST, "testhost");
    store_batch_set_property(batch, PROPERTY_COLLECTOR, "perf");
    store_batch_set_statistic(batch, STATISTIC_START_NS, RESULT_FIXTURE_START_NS);
    store_batch_add(batch, TABLE_EVENTS,
                    &(struct event_row){"cpu-clock", NS_PER_MS, EVENT_WEIGHS_NS});
    store_batch_add(batch, TABLE_EVENTS,
                    &(struct event_row){"precise", NS_PER_MS, EVENT_WEIGHS_NS | EVENT_PRECISE});
    result_fixture_thread(fixture, "main", 100, 100);
    return fixture;
}

uint32_t result_fixture_thread(struct result_fixture *fixture, const char *name, uint32_t tid,
                               uint32_t pid)
{
    struct process_row process = {.pid = pid, .name = "app"};
    if (claim(fixture, TABLE_PROCESSES, &pid, sizeof pid, &process.id))
        store_batch_add(fixture->batch, TABLE_PROCESSES, &process);
    struct thread_row thread = {.process = process.id, .tid = tid, .name = name};
    if (claim(fixture, TABLE_THREADS, &tid, sizeof tid, &thread.id))
        store_batch_add(fixture->batch, TABLE_THREADS, &thread);
    return thread.id;
}

uint32_t result_fixture_module(struct result_fixture *fixture, const char *name)
{
    uint32_t id = 0;
    CLEANUP(text_release) struct text path = {0};
    text_printf(&path, "%s%s", strpbrk(name, "/\\") ? "" : "/opt/", name);
    if (claim(fixture, TABLE_MODULES, name, strlen(name), &id))
        store_batch_add(fixture->batch, TABLE_MODULES, &(struct module_row){.path = path.data});
    return id;
}

static uint32_t add_function(struct result_fixture *fixture, uint32_t module, char *name)
{
    uint32_t id = 0;
    CLEANUP(text_release) struct text text = {0};
    text_printf(&text, "%u %s", module, name);
    if (!claim(fixture, TABLE_FUNCTIONS, text.data, text.length, &id))
        return id;
    const char *parameters = strchr(text.data, '(');
    cut_at(name, "(");
    store_batch_add(
        fixture->batch, TABLE_FUNCTIONS,
        &(struct function_row){.name = name, .parameters = parameters, .module = module});
    return id;
}

static uint32_t add_chain(struct result_fixture *fixture, uint32_t module, char *chain)
{
    uint32_t id = 0;
    for (char *next = NULL; chain; chain = next) {
        next = cut_at(chain, "|");
        char *file = cut_at(chain, "@"), *line = file ? cut_at(file, ":") : NULL;
        struct location_row location = {.function = add_function(fixture, module, chain),
                                        .line = line ? strtoul(line, NULL, 10) : 0,
                                        .caller = id};
        if (file && claim(fixture, TABLE_FILES, file, strlen(file), &location.file))
            store_batch_add(fixture->batch, TABLE_FILES, &(struct file_row){file});
        id = intern_row(fixture, TABLE_LOCATIONS, &location);
    }
    return id;
}

/* The last one written is the head of the chain. Each lies a byte before the one before it. */
static uint32_t add_skids(struct result_fixture *fixture, const struct address_row *address,
                          char *skids)
{
    struct skid_row skid = {.offset = address->offset};
    for (char *next = NULL; skids; skids = next) {
        next = cut_at(skids, " ~");
        skid.offset--;
        skid.share = strtoul(skids, &skids, 10);
        skid.location = add_chain(fixture, address->module, skids + 1);
        store_batch_add(fixture->batch, TABLE_SKIDS, &skid);
        skid.next = ++fixture->skid_count;
    }
    return skid.next;
}

static enum address_kind kind_of(const char *text)
{
    if (strcmp(text, "[broken stack]") == 0)
        return ADDRESS_BROKEN_STACK;
    if (strcmp(text, "[kernel]") == 0)
        return ADDRESS_KERNEL_TIME;
    return strcmp(text, "[unsampled]") == 0 ? ADDRESS_UNSAMPLED : ADDRESS_EXACT;
}

static uint32_t add_address(struct result_fixture *fixture, char *text)
{
    struct symbol_row symbol = {0};
    if (!claim(fixture, TABLE_ADDRESSES, text, strlen(text), &symbol.address))
        return symbol.address;
    struct address_row address = {.kind = kind_of(text)};
    char *chain = cut_at(text, "!");
    if (address.kind == ADDRESS_EXACT)
        address.module = result_fixture_module(fixture, chain ? text : "app");
    chain = chain ? chain : text;
    if (text_starts_with(chain, "0x")) {
        address.offset = strtoull(chain, NULL, 16);
    } else if (address.module) {
        address.offset = (uint64_t)symbol.address * ADDRESS_SPACING;
        symbol.skid = add_skids(fixture, &address, cut_at(chain, " ~"));
        symbol.location = add_chain(fixture, address.module, chain);
        store_batch_add(fixture->batch, TABLE_SYMBOLS, &symbol);
    }
    store_batch_add(fixture->batch, TABLE_ADDRESSES, &address);
    return symbol.address;
}

uint32_t result_fixture_stack(struct result_fixture *fixture, const char *stack)
{
    CLEANUP(memory_cleanup) char *copy = memory_copy_string(stack);
    uint32_t id = 0;
    for (char *rest = copy; rest;)
        id = intern_row(fixture, TABLE_STACKS,
                        &(struct stack_row){id, add_address(fixture, strsep(&rest, ";"))});
    return id;
}

struct sample_row result_fixture_add_row(struct result_fixture *fixture, const char *stack,
                                         struct sample_row row)
{
    row.time_ns = row.time_ns ? row.time_ns : fixture->end_ns;
    fixture->end_ns = MAX(fixture->end_ns, row.time_ns + row.weight);
    row.time_ns += RESULT_FIXTURE_START_NS;
    row.thread = MAX(row.thread, 1);
    row.event = MAX(row.event, 1);
    row.stack = result_fixture_stack(fixture, stack);
    if (kind_of(stack) == ADDRESS_KERNEL_TIME || kind_of(stack) == ADDRESS_UNSAMPLED)
        row.flags |= SAMPLE_TIME_ONLY;
    store_batch_add(fixture->batch, TABLE_SAMPLES, &row);
    return row;
}

void result_fixture_add(struct result_fixture *fixture, const char *stack, uint64_t weight_ns)
{
    result_fixture_add_row(fixture, stack, (struct sample_row){.weight = weight_ns});
}

const char *result_fixture_write(struct result_fixture *fixture)
{
    const char *path = testing_temporary_path();
    store_batch_set_statistic(fixture->batch, STATISTIC_END_NS,
                              RESULT_FIXTURE_START_NS + fixture->end_ns);
    store_batch_set_statistic(fixture->batch, STATISTIC_FINISHED, !fixture->is_unfinished);
    CLEANUP(os_output_cleanup) struct os_output *output = NULL;
    CLEANUP(store_writer_cleanup) struct store_writer *writer = NULL;
    assert_ok(os_output_create(path, &output));
    assert_ok(store_writer_create(output, &writer));
    assert_ok(store_writer_commit(writer, fixture->batch));
    if (!fixture->is_unfinished)
        assert_ok(store_writer_finish(writer));

    store_batch_destroy(fixture->batch);
    for (enum table table = 0; table < TABLE_COUNT; table++)
        interner_release(&fixture->ids[table]);
    free(fixture);
    return path;
}

struct profile *result_fixture_open(struct result_fixture *fixture)
{
    const char *path = result_fixture_write(fixture);
    struct profile *profile = NULL;
    assert_ok(profile_open(&path, 1, &profile));
    return profile;
}

struct error *result_fixture_query(const struct profile *profile, const char *const *words,
                                   struct report **out)
{
    CLEANUP(query_release)
    struct query query = {.is_for_reading = text_starts_with(*words, "text:")};
    TRY(view_find(*words + (query.is_for_reading ? strlen("text:") : 0), &query.view));
    for (words++; *words; words += 2)
        TRY(query_set_option(&query, words[0], words[1]));
    return query_run(profile, &query, out);
}

struct report *result_fixture_ask(const struct profile *profile, const char *const *words)
{
    struct report *report = NULL;
    assert_ok(result_fixture_query(profile, words, &report));
    return report;
}

struct cell result_fixture_cell(const struct report *report, size_t row, const char *column)
{
    size_t index = report_find_column(report, column);
    if (index != SIZE_MAX && row < report->rows.count)
        return report->rows.items[row].cells[index];
    fail_msg("the report has no '%s' in row %zu", column, row);
    return cell_text("");
}

size_t result_fixture_find_row(const struct report *report, const char *column, const char *text)
{
    for (size_t row = 0; row < report->rows.count; row++) {
        struct cell cell = result_fixture_cell(report, row, column);
        if (cell.type == CELL_TEXT && strcmp(cell.text, text) == 0)
            return row;
    }
    fail_msg("the report has no row whose %s is '%s'", column, text);
    return 0;
}

bool result_fixture_warns(const struct report *report, const char *text)
{
    VEC_EACH(warning, &report->warnings) {
        if (strstr(*warning, text))
            return true;
    }
    return false;
}
