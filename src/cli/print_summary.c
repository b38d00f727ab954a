#include "cli/print_summary.h"

#include "base/long_work.h"
#include "query/summary/short_summary.h"
#include "render/render.h"

struct error *print_short_summary(const char *path, FILE *out)
{
    CLEANUP(profile_cleanup) struct profile *profile = NULL;
    TRY(profile_open(&path, 1, &profile));
    CLEANUP(report_cleanup) struct report *report = NULL;
    TRY(summary_run_short(profile, &report));
    long_work_yield_to(out);
    struct os_terminal terminal = os_terminal_of(out);
    render_text(report, &terminal, out);
    return NULL;
}
