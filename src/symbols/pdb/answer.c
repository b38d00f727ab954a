/* answer.c: turns addresses into the frames that a user should see, a unit at a time. */
#include "base/key_sort.h"
#include "base/memory.h"
#include "symbols/pdb/sites.h"
#include "symbols/pdb/types.h"

/* The queries that lie in one procedure. */
struct job {
    uint64_t unit_index;
    const struct pdb_procedure *procedure;
    struct debug_query *queries;
    size_t count;
};

struct chain_builder {
    struct pdb *pdb;
    struct pdb_lines lines;
    struct debug_build build;
    struct pdb_sites sites;
    const struct debug_function *host;
    /* By site: its latest frame as a caller, which the next address is likely to share. */
    VEC(const struct debug_frame *) calls;
};

/* A function's id has its namespace or class apart from its name. */
static bool name_inlinee(struct chain_builder *builder, uint32_t id, struct debug_function *out)
{
    struct pdb *pdb = builder->pdb;
    struct pdb_record record = pdb_table_get(pdb, &pdb->ids, id);
    if (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID) {
        pdb->is_damaged |= record.kind != 0;
        return false;
    }
    CLEANUP(speller_release) struct speller speller = {0};
    uint32_t parent = cursor_u32(&record.in), type = cursor_u32(&record.in);
    const char *own = pdb_read_name(&record.in);
    const char *scope = record.kind == LF_FUNC_ID ? pdb_id_text(pdb, &speller, parent)
                                                  : pdb_class_name(pdb, parent);
    if (!pdb_is_sound(pdb, &record.in) || !*own)
        return false;
    struct function_name name =
        pdb_function_name(pdb, SPELL(&speller, scope, *scope ? "::" : "", own),
                          builder->lines.unit->is_cpp ? type : 0);
    out->name = name.name;
    out->parameters = name.parameters;
    return true;
}

/* NULL if it has no name. Static functions of several units may share an id. */
static const struct debug_function *inlinee_of(struct chain_builder *builder, uint32_t inlinee)
{
    struct pdb *pdb = builder->pdb;
    uint32_t unit_index = (uint32_t)(builder->lines.unit - pdb->units.items);
    uint32_t position = id_map_intern(&pdb->positions_by_inlinee, id_map_pair(unit_index, inlinee));
    if (position <= pdb->inlinees.count)
        return pdb->inlinees.items[position - 1];
    struct debug_function function = {.build = builder->build};
    const struct pdb_definition *definition = pdb_lines_definition(&builder->lines, inlinee);
    if (definition && (function.source = pdb_lines_source(&builder->lines, definition->file)))
        function.line = definition->line;
    bool is_named = name_inlinee(builder, pdb_lines_global_id(&builder->lines, inlinee), &function);
    return *VEC_PUSH(&pdb->inlinees,
                     is_named ? arena_copy(&pdb->arena, &function, sizeof function) : NULL);
}

/* Where the line is not known, the function's own stands in. */
static struct debug_frame frame_in(struct chain_builder *builder, uint32_t site,
                                   const struct debug_function *function, uint64_t vaddr)
{
    const struct pdb_line *row = pdb_sites_line(&builder->sites, site, vaddr);
    const struct debug_source *source =
        row && row->line ? pdb_lines_source(&builder->lines, row->file) : NULL;
    return source ? (struct debug_frame){function, source, row->line, NULL}
                  : (struct debug_frame){function, function->source, function->line, NULL};
}

static const struct debug_frame *keep_call(struct chain_builder *builder, uint32_t site,
                                           struct debug_frame call)
{
    const struct debug_frame **kept = &builder->calls.items[site];
    if (!*kept || (*kept)->line != call.line || (*kept)->source != call.source ||
        (*kept)->caller != call.caller || (*kept)->function != call.function)
        *kept = arena_copy(&builder->pdb->arena, &call, sizeof call);
    return *kept;
}

/* An intrinsic, and all that is inlined into it, is charged to the line that uses it. */
static struct debug_frame chain_at(struct chain_builder *builder, uint32_t id, uint64_t vaddr,
                                   bool *is_hidden_out)
{
    if (!id)
        return frame_in(builder, 0, builder->host, vaddr);
    const struct pdb_site *site = &builder->sites.list.items[id];
    struct debug_frame call = chain_at(builder, site->parent, vaddr, is_hidden_out);
    const struct debug_function *function = inlinee_of(builder, site->inlinee);
    *is_hidden_out |= !function || (function->source && function->source->holds_intrinsics);
    if (*is_hidden_out)
        return call;
    struct debug_frame frame = frame_in(builder, id, function, vaddr);
    frame.caller = keep_call(builder, site->parent, call);
    return frame;
}

static const struct debug_function *describe_host(struct chain_builder *builder,
                                                  const struct pdb_procedure *procedure)
{
    struct pdb *pdb = builder->pdb;
    const struct named_code *code = pdb_procedure_at(pdb, procedure->start_vaddr);
    if (!code)
        return NULL;
    struct pdb_unit *unit = NULL;
    const struct pdb_procedure *entry = pdb_find_procedure(pdb, code->entry_vaddr, &unit);
    entry = entry && unit == builder->lines.unit ? entry : procedure;
    struct debug_function *host = ARENA_ARRAY(&pdb->arena, struct debug_function, 1);
    *host = (struct debug_function){.name = code->function.name,
                                    .parameters = code->function.parameters,
                                    .code_vaddr = code->entry_vaddr,
                                    .build = builder->build};
    CLEANUP(vec_release) struct pdb_line_list own = {0};
    pdb_lines_of(&builder->lines, entry, &own);
    if (own.rows.count && (host->source = pdb_lines_source(&builder->lines, own.rows.items->file)))
        host->line = own.rows.items->line;
    return host;
}

/* A site follows those around it, so the last one that covers an address is the innermost. */
static void find_innermost(const struct pdb_sites *sites, const struct job *job, uint32_t *out)
{
    for (uint32_t id = 1; id < sites->list.count; id++) {
        const struct pdb_site *site = &sites->list.items[id];
        for (size_t row = 0; row < site->line_count; row++) {
            const struct pdb_line *line = &sites->lines.rows.items[site->first_line + row];
            for (size_t i = key_count_below(job->queries, job->count, sizeof *job->queries,
                                            line->start_vaddr);
                 i < job->count && job->queries[i].vaddr < line->end_vaddr; i++)
                out[i] = id;
        }
    }
}

static void run_job(struct chain_builder *builder, const struct job *job)
{
    if (!(builder->host = describe_host(builder, job->procedure)))
        return;
    pdb_sites_read(&builder->sites, &builder->lines, job->procedure);
    builder->calls.count = 0;
    VEC_EXTEND(&builder->calls, builder->sites.list.count);
    CLEANUP(memory_cleanup) uint32_t *innermost = memory_alloc(job->count, sizeof *innermost);
    find_innermost(&builder->sites, job, innermost);
    for (size_t i = 0; i < job->count; i++) {
        bool is_hidden = false;
        job->queries[i].frame = chain_at(builder, innermost[i], job->queries[i].vaddr, &is_hidden);
    }
}

void pdb_answer(struct pdb *pdb, struct debug_query *queries, size_t count)
{
    CLEANUP(vec_release) VEC(struct job) jobs = {0};
    for (struct debug_query *query = queries; query < queries + count; query++) {
        struct pdb_unit *unit = NULL;
        const struct pdb_procedure *procedure = pdb_find_procedure(pdb, query->vaddr, &unit);
        struct job *last = jobs.count ? &jobs.items[jobs.count - 1] : NULL;
        if (last && last->procedure == procedure && last->queries + last->count == query)
            last->count++;
        else if (procedure)
            VEC_PUSH(&jobs, (struct job){(uint64_t)(unit - pdb->units.items), procedure, query, 1});
    }
    VEC_SORT_BY_KEY(&jobs);

    struct chain_builder builder = {.pdb = pdb};
    VEC_EACH(job, &jobs) {
        const struct pdb_unit *unit = &pdb->units.items[job->unit_index];
        if (builder.lines.unit != unit) {
            pdb_lines_release(&builder.lines);
            builder.lines = pdb_lines_open(pdb, unit);
            builder.build = pdb_unit_build(pdb, unit);
        }
        run_job(&builder, job);
    }
    pdb_lines_release(&builder.lines);
    pdb_sites_release(&builder.sites);
    vec_release(&builder.calls);
}
