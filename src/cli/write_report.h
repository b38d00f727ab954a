/* write_report.h: prints a report on standard output, as --format says. */
#pragma once

#include "query/query.h"

#define REPORT_FORMATS "text|csv|json"
enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

void write_report(const struct report *report, enum format format);
/* Prints the rows of a long CSV or JSON report as they come. */
struct row_sink write_report_sink(enum format format);
/* On standard error. */
void write_warnings(const struct report *report);
