/* write_report.h: prints a report on standard output, as --format says. */
#pragma once

#include "query/report.h"

#define REPORT_FORMATS "text|csv|json"
enum format {
    FORMAT_TEXT,
    FORMAT_CSV,
    FORMAT_JSON,
};

void write_report(const struct report *report, enum format format);
