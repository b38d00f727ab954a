/* timeline_report.c: CPU time in equal parts of the run. */
#include <string.h>

#include "base/units.h"
#include "cli/vtune/reports.h"
#include "query/time_bins.h"

enum {
    DEFAULT_BIN_COUNT = 30,
    BIN_LIMIT = 1000000
};

static struct error *read_knobs(const struct vtune_request *request, uint64_t *count_out)
{
    VTUNE_EACH(given, request, "report-knob") {
        const char *name = given->value, *value = "";
        vtune_split_setting(given->value, request->arena, &name, &value);
        if (strcmp(name, "bin-count") == 0)
            TRY(option_parse_count("report-knob bin-count", value, 1, BIN_LIMIT, count_out));
        else if (strcmp(given->value, "column-by=CPUTime") != 0 &&
                 strcmp(given->value, "query-type=overtime") != 0 &&
                 strcmp(name, "show-issues") != 0)
            return error_new(ERROR_USAGE,
                             "-report-knob %s is not supported; the timeline takes "
                             "column-by=CPUTime, bin-count=N, -filter and -time-filter",
                             given->value);
    }
    return NULL;
}

struct error *vtune_timeline(struct reporter *reporter, const char *grouping, struct report *sheet)
{
    (void)grouping;
    uint64_t count = DEFAULT_BIN_COUNT;
    TRY(read_knobs(reporter->request, &count));
    struct time_bins bins;
    TRY(time_bins_make(reporter->profile, &reporter->query, (size_t)count, reporter->sheet, &bins));
    sheet_add_key(sheet, "timeBin");
    sheet_add_number(sheet, "Bin Start Time", NULL, COLUMN_GROUP_KEYS);
    sheet_add_number(sheet, "Bin End Time", NULL, COLUMN_GROUP_KEYS);
    sheet_add_number(sheet, "CPU Time:Self", NULL, 0);
    for (size_t i = 0; i < bins.count; i++) {
        struct cell *cells = report_add_row(sheet)->cells;
        cells[0] = cell_integer((int64_t)i);
        cells[1] = cell_real(units_seconds(bins.from_ns + i * bins.width_ns));
        cells[2] = cell_real(units_seconds(bins.from_ns + (i + 1) * bins.width_ns));
        cells[3] = cell_duration((int64_t)bins.cpu_ns[i]);
    }
    return NULL;
}
