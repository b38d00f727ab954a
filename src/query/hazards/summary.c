/* summary.c: see summary.h. */
#include "query/hazards/summary.h"

#include "query/hazards/findings.h"
#include "query/view.h"

enum {
    TOP_COUNT = 5
};

struct error *hazard_summary_add_rows(const struct profile *profile, const struct query *query,
                                      struct report *report)
{
    if (!evidence_was_recorded(profile) || query->is_for_reading)
        return NULL;
    CLEANUP(report_cleanup) struct report *scratch = report_create();
    CLEANUP(subject_release) struct subject subject = {0};
    CLEANUP(findings_release) struct findings findings = {0};
    TRY(subject_select(profile, query, scratch, &subject));
    TRY(findings_make(&subject, scratch, &findings));
    CLEANUP(hazards_release) struct hazards hazards = {0};
    findings_list_hazards(&findings, &hazards);
    const struct burst_totals *totals = &findings.evidence.totals;
    const struct {
        const char *name;
        uint64_t count;
    } rows[] = {
        {"hazards", hazards.count},
        {"bursts", totals->count},
        {"cut_bursts", totals->cut_count},
        {"guessed_bursts", totals->guessed_count},
        {"stale_bursts", totals->stale_count},
        {"burst_instructions", totals->step_count},
        {"burst_accesses", totals->access_count},
        {"unknown_accesses", totals->access_count - totals->known_count},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        report_add_pair(report, rows[i].name, cell_integer((int64_t)rows[i].count));
    return NULL;
}

struct error *hazard_summary_tell(const struct profile *profile, const struct query *query,
                                  struct report *report)
{
    if (!evidence_was_recorded(profile))
        return NULL;
    struct report *table = NULL;
    TRY(query_run_beside(profile, query, &hazards_view, NULL, TOP_COUNT, &table));
    VEC_EACH(row, &table->rows)
        row->note = NULL;
    struct report_section *section =
        report_add_section(report, "Memory hazards (modelled, not counted)");
    if (table->rows.count) {
        section->table = table;
        return NULL;
    }
    VEC_EACH(note, &table->notes)
        VEC_PUSH(&section->facts,
                 (struct report_fact){.text = arena_copy_string(&report->arena, *note)});
    report_destroy(table);
    return NULL;
}
