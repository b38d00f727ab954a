/* annotation_fixture.h: adds annotations to a result fixture. Times count from the target's start.
 */
#pragma once

#include "result_fixture.h"

/* These give the id of a row, which is added if it is new. NULL gives the string 0. */
uint32_t annotation_fixture_string(struct result_fixture *fixture, const char *text);
uint32_t annotation_fixture_type(struct result_fixture *fixture, const char *name,
                                 const char *domain, enum task_kind kind);
/* The stack `outer`, with this task open in it. */
uint32_t annotation_fixture_task_stack(struct result_fixture *fixture, uint32_t outer,
                                       const struct task_row *task);

/* `thread` and `process` default to 1. */
void annotation_fixture_add_task(struct result_fixture *fixture, struct task_row task);
void annotation_fixture_add_frame(struct result_fixture *fixture, const char *domain,
                                  struct frame_row frame);
void annotation_fixture_add_metadata(struct result_fixture *fixture, const char *key,
                                     struct metadata_row metadata);

/* Fails the test unless the report's rows, with only these columns ("a,b"), are `expected`: cells
 * joined by commas and rows by blanks. A duration is in nanoseconds. Frees the report. */
#define assert_rows(report, columns, expected) \
    annotation_fixture_expect((report), (columns), (expected), __FILE__, __LINE__)
void annotation_fixture_expect(struct report *report, const char *columns, const char *expected,
                               const char *file, int line);
