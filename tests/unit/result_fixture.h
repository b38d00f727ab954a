/* result_fixture.h: writes a result from stacks that are spelt as text, and asks it questions.
 *
 * A stack is its addresses, root first, joined by ";". An address is one of:
 *   [MODULE!]FUNCTION[(PARAMETERS)][@FILE:LINE]   The module defaults to "app"; it may be a path.
 *   HOST@FILE:LINE|INLINED@FILE:LINE              A chain of inlined functions, outermost first.
 *   ADDRESS ~700 CHAIN ~300 CHAIN                 Where corrected attribution moves it, by share.
 *   MODULE!0xOFFSET                               An address without a symbol.
 *   [broken stack], [kernel], [unsampled]         The last two add time but no samples. */
#pragma once

#include "base/interner.h"
#include "base/units.h"
#include "query/query.h"
#include "store/batch.h"

#define RESULT_FIXTURE_START_NS (100 * NS_PER_S)

enum {
    RESULT_FIXTURE_CLOCK_EVENT = 1,
    RESULT_FIXTURE_PRECISE_EVENT = 2
};

struct result_fixture {
    struct store_batch *batch; /* Tests may add rows of tables that the fixture does not fill. */
    bool is_unfinished;        /* Set it to write what a killed recorder leaves. */
    struct interner ids[TABLE_COUNT];
    uint32_t skid_count;
    uint64_t end_ns;
};

/* Starts with thread 1: "main", with the id 100, in the process "app" with the same id. */
struct result_fixture *result_fixture_create(void);

/* Each gives the id of a row, which is added if it is new. */
uint32_t result_fixture_thread(struct result_fixture *fixture, const char *name, uint32_t tid,
                               uint32_t pid);
uint32_t result_fixture_module(struct result_fixture *fixture, const char *name);
uint32_t result_fixture_stack(struct result_fixture *fixture, const char *stack);

/* Adds a sample. `time_ns` counts from the target's start; where it is 0, the sample follows the
 * last. `thread` and `event` default to 1. Gives the row as it is stored. */
struct sample_row result_fixture_add_row(struct result_fixture *fixture, const char *stack,
                                         struct sample_row row);
void result_fixture_add(struct result_fixture *fixture, const char *stack, uint64_t weight_ns);

/* Both free the fixture. */
const char *result_fixture_write(struct result_fixture *fixture);
struct profile *result_fixture_open(struct result_fixture *fixture);

/* `words` are the view, then the names and values of options in turn, then NULL. Where the view
 * starts with "text:", the query is for reading. */
struct error *result_fixture_query(const struct profile *profile, const char *const *words,
                                   struct report **out);
/* ASK(profile, "hotspots", "group-by", "thread") must succeed. The caller owns the report. */
#define ASK(profile, ...) result_fixture_ask(profile, (const char *[]){__VA_ARGS__, NULL})
struct report *result_fixture_ask(const struct profile *profile, const char *const *words);

/* These fail the test if there is no such cell or row. */
struct cell result_fixture_cell(const struct report *report, size_t row, const char *column);
size_t result_fixture_find_row(const struct report *report, const char *column, const char *text);
/* Whether any warning contains the text. */
bool result_fixture_warns(const struct report *report, const char *text);
