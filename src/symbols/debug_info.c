/* debug_info.c: hands each address to the unit that covers it, and the units to threads. */
#include "symbols/debug_info.h"

#include <stdlib.h>

#include "base/key_sort.h"
#include "base/memory.h"
#include "base/os_thread.h"
#include "symbols/dwarf/split.h"
#include "symbols/dwarf/survey.h"

struct job {
    uint64_t rank; /* Larger units go first, so that the threads end together. */
    const struct dwarf_header *header;
    VEC(struct debug_query *) queries;
    struct error *error;
};

struct debug_info {
    const struct object_file *object;
    const char *binary_path;
    const struct debug_search *search;
    struct object_file *shared_object;
    struct dwarf_file file, shared;
    bool needs_split_units;
    struct dwarf_split_finder splits;
    VEC(struct job) jobs;
    VEC(struct dwarf_describer) describers; /* One a thread. */
};

struct debug_info *debug_info_create(const struct object_file *file, const char *binary_path,
                                     const struct debug_search *search)
{
    struct debug_info *info = MEMORY_NEW(struct debug_info);
    *info = (struct debug_info){.object = file, .binary_path = binary_path, .search = search};
    return info;
}

void debug_info_destroy(struct debug_info *info)
{
    if (!info)
        return;
    VEC_EACH(describer, &info->describers)
        dwarf_describer_release(describer);
    vec_release(&info->describers);
    VEC_EACH(job, &info->jobs)
        vec_release(&job->queries);
    vec_release(&info->jobs);
    dwarf_split_finder_release(&info->splits);
    dwarf_file_release(&info->file);
    dwarf_file_release(&info->shared);
    object_file_close(info->shared_object);
    free(info);
}

static struct error *load_shared(struct debug_info *info)
{
    TRY(debug_search_shared_file(info->search, info->object, &info->shared_object));
    if (!info->shared_object)
        return NULL;
    TRY(dwarf_file_load(info->shared_object, "", &info->shared));
    info->file.shared = &info->shared;
    return dwarf_file_list_units(&info->shared);
}

/* Goes by the unit's own ranges, because clang writes no .debug_aranges. */
static struct error *plan_job(struct debug_info *info, const struct dwarf_header *header,
                              struct debug_query *queries, size_t count, bool *is_taken)
{
    CLEANUP(dwarf_unit_cleanup)
    struct dwarf_unit *unit = dwarf_unit_open(&info->file, header, NULL, true);
    struct dwarf_ranges ranges = {0};
    bool is_sound = unit && dwarf_unit_ranges(unit, &unit->root, &ranges);
    struct job job = {.rank = UINT64_MAX - header->bytes.size_bytes, .header = header};
    VEC_SORT_BY_KEY(&ranges.list);
    VEC_EACH(range, &ranges.list) {
        for (size_t i = key_count_below(queries, count, sizeof *queries, range->start_vaddr);
             i < count && queries[i].vaddr < range->end_vaddr; i++) {
            if (!is_taken[i])
                VEC_PUSH(&job.queries, &queries[i]);
            is_taken[i] = true;
        }
    }
    vec_release(&ranges.list);
    if (job.queries.count) {
        VEC_PUSH(&info->jobs, job);
        info->needs_split_units |= dwarf_abbrev_has(unit->root.abbrev, AT_DWO_NAME);
    }
    return is_sound ? NULL : dwarf_file_damaged(&info->file, DWARF_INFO);
}

static void run_job(void *context, size_t index, unsigned worker)
{
    struct debug_info *info = context;
    struct job *job = &info->jobs.items[index];
    CLEANUP(dwarf_unit_cleanup)
    struct dwarf_unit *unit = dwarf_unit_open(&info->file, job->header, NULL, false);
    if (!unit) {
        job->error = dwarf_file_damaged(&info->file, DWARF_ABBREV);
        return;
    }
    CLEANUP(dwarf_split_release) struct dwarf_split split = {0};
    if (dwarf_abbrev_has(unit->root.abbrev, AT_DWO_NAME))
        job->error = dwarf_split_open(&info->splits, unit, &split);

    CLEANUP(dwarf_survey_release)
    struct dwarf_survey survey = {.unit = split.unit ? split.unit : unit,
                                  .describer = &info->describers.items[worker]};
    VEC_EACH(query, &job->queries)
        VEC_PUSH(&survey.probes, (struct dwarf_probe){.vaddr = (*query)->vaddr, .query = *query});
    error_keep_first(&job->error, dwarf_survey_run(&survey));
    dwarf_survey_answer(&survey);
}

struct error *debug_info_answer(struct debug_info *info, struct debug_query *queries, size_t count)
{
    TRY(dwarf_file_load(info->object, "", &info->file));
    struct error *error = dwarf_file_list_units(&info->file);
    error_keep_first(&error, load_shared(info));
    CLEANUP(memory_cleanup) bool *is_taken = memory_alloc(count, sizeof(bool));
    VEC_EACH(header, &info->file.headers)
        error_keep_first(&error, plan_job(info, header, queries, count, is_taken));
    if (info->needs_split_units)
        error_keep_first(&error, dwarf_split_finder_prepare(&info->splits, info->binary_path,
                                                            object_file_name(info->object),
                                                            info->search->files));
    VEC_SORT_BY_KEY(&info->jobs);
    VEC_EXTEND(&info->describers, os_thread_cpu_count());
    os_thread_for_each(info->jobs.count, run_job, info);
    VEC_EACH(job, &info->jobs)
        error_keep_first(&error, job->error);
    return error;
}
