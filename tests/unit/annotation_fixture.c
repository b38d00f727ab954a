#include "annotation_fixture.h"

#include <inttypes.h>

#include "base/real_text.h"
#include "testing.h"

static uint32_t intern(struct result_fixture *fixture, enum table table, const void *key,
                       size_t key_bytes, const void *row)
{
    uint32_t old_count = interner_count(&fixture->ids[table]);
    uint32_t id = interner_add(&fixture->ids[table], key, key_bytes);
    if (id > old_count)
        store_batch_add(fixture->batch, table, row);
    return id;
}

uint32_t annotation_fixture_string(struct result_fixture *fixture, const char *text)
{
    return text ? intern(fixture, TABLE_STRINGS, text, strlen(text), &(struct string_row){text})
                : 0;
}

uint32_t annotation_fixture_type(struct result_fixture *fixture, const char *name,
                                 const char *domain, enum task_kind kind)
{
    struct task_type_row type = {.name = annotation_fixture_string(fixture, name), .kind = kind};
    type.domain = annotation_fixture_string(fixture, domain);
    return intern(fixture, TABLE_TASK_TYPES, &type, sizeof type, &type);
}

uint32_t annotation_fixture_task_stack(struct result_fixture *fixture, uint32_t outer,
                                       const struct task_row *task)
{
    struct task_stack_row row = {outer,        task->type,  task->id,
                                 task->parent, task->group, task->track};
    return intern(fixture, TABLE_TASK_STACKS, &row, sizeof row, &row);
}

void annotation_fixture_add_task(struct result_fixture *fixture, struct task_row task)
{
    task.start_ns += RESULT_FIXTURE_START_NS;
    task.thread = MAX(task.thread, 1);
    store_batch_add(fixture->batch, TABLE_TASKS, &task);
}

void annotation_fixture_add_frame(struct result_fixture *fixture, const char *domain,
                                  struct frame_row frame)
{
    frame.start_ns += RESULT_FIXTURE_START_NS;
    frame.process = MAX(frame.process, 1);
    frame.domain = annotation_fixture_string(fixture, domain);
    store_batch_add(fixture->batch, TABLE_FRAMES, &frame);
}

void annotation_fixture_add_metadata(struct result_fixture *fixture, const char *key,
                                     struct metadata_row metadata)
{
    metadata.time_ns += RESULT_FIXTURE_START_NS;
    metadata.scope = metadata.scope ? metadata.scope : SCOPE_TASK;
    metadata.key = annotation_fixture_string(fixture, key);
    store_batch_add(fixture->batch, TABLE_METADATA, &metadata);
}

static void append_cell(struct text *out, struct cell cell)
{
    if (cell.type == CELL_TEXT)
        text_append_string(out, cell.text);
    else if (cell.type == CELL_REAL)
        text_append_string(out, real_text(cell.real).digits);
    else if (cell.type != CELL_EMPTY)
        text_printf(out, "%" PRId64, cell.integer);
}

void annotation_fixture_expect(struct report *report, const char *columns, const char *expected,
                               const char *file, int line)
{
    CLEANUP(text_release) struct text rows = {0};
    for (size_t row = 0; row < report->rows.count; row++) {
        text_append_string(&rows, row ? " " : "");
        for (const char *at = columns; *at;) {
            size_t length = strcspn(at, ",");
            append_cell(&rows,
                        result_fixture_cell(report, row, arena_copy(&report->arena, at, length)));
            at += length;
            if (*at)
                text_append_char(&rows, *at++);
        }
    }
    report_destroy(report);
    _assert_string_equal(text_string(&rows), expected, file, line);
}
