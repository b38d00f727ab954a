#include "query/symbol_warnings.h"

#include "base/interner.h"
#include "base/memory.h"
#include "query/leads.h"

enum {
    /* Further modules are only named: past the first limit if they have little time. */
    SMALL_PROBLEM_LIMIT = 4,
    PROBLEM_LIMIT = 12,
    NAMED_LIMIT = 20,
    ALIAS_LIMIT = 4
};

#define NODE_REMEDY \
    "have Node.js write a jitdump file, with node --perf-prof --interpreted-frames-native-stack"

static const double noticeable_percent = 1;

struct module_time {
    uint32_t module;
    uint64_t self_ns, unnamed_ns, sample_count;
    bool is_unresolved;
};

static int compare_times(const void *left, const void *right)
{
    const struct module_time *a = left, *b = right;
    if (a->self_ns != b->self_ns)
        return COMPARE(b->self_ns, a->self_ns);
    return a->sample_count != b->sample_count ? COMPARE(b->sample_count, a->sample_count)
                                              : COMPARE(a->module, b->module);
}

static bool is_from_windows(const struct profile *profile)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    for (size_t id = 1; id <= profile_count(profile, TABLE_MODULES); id++) {
        if (modules[id].image_base)
            return true;
    }
    return false;
}

static const char *remedy_for_jit(const struct profile *profile)
{
    static const struct {
        const char *module_start, *remedy;
    } runtimes[] = {
        {"node", NODE_REMEDY},
        {"libnode.", NODE_REMEDY},
        {"chrom", "have V8 write a perf map, with --no-sandbox --js-flags=--perf-basic-prof"},
        {"libjvm.", "have Java write a perf map, with -XX:+UnlockDiagnosticVMOptions "
                    "-XX:+DumpPerfMapAtExit"},
        {"libcoreclr.", "have .NET write a perf map, with DOTNET_PerfMapEnabled=1"},
    };
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    for (size_t id = 1; id <= profile_count(profile, TABLE_MODULES); id++) {
        for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
            if (text_starts_with(text_base_name(modules[id].path), runtimes[i].module_start))
                return runtimes[i].remedy;
        }
    }
    return "have the JIT compiler announce its code through ITT, or in a jitdump file or a perf "
           "map, as node --perf-prof does";
}

static const char *remedy_for(const struct profile *profile, const struct module_row *module,
                              const struct module_time *time)
{
    if (time->is_unresolved)
        return "'hotspur resolve' adds them";
    if (module->kind == MODULE_ANONYMOUS && is_from_windows(profile))
        return "have the JIT compiler announce its code through ITT's iJIT_NotifyEvent";
    if (module->image_base)
        return "give the folder of its full PDB to 'hotspur resolve --search-dir', or compile it "
               "with /Zi or /Z7 and link it with /DEBUG";
    if (module->kind == MODULE_ANONYMOUS)
        return remedy_for_jit(profile);
    if (module->kind == MODULE_KERNEL)
        return "'hotspur doctor' says how to allow kernel symbols";
    return "install its debug package, or build it without stripping, and run 'hotspur resolve'";
}

static void warn_of_modules(const struct selection *selection, struct module_time *times,
                            struct report *report)
{
    const struct module_row *modules = profile_rows(selection->profile, TABLE_MODULES);
    const struct module_state_row *states = profile_rows(selection->profile, TABLE_MODULE_STATES);
    size_t count = profile_count(selection->profile, TABLE_MODULES), further_count = 0;
    size_t earlier_count = report->warnings.count;
    CLEANUP(text_release) struct text further = {0};
    vec_sort(times + 1, count, sizeof *times, compare_times);
    for (const struct module_time *time = times + 1; time <= times + count; time++) {
        if (!time->module)
            continue;
        const struct module_row *module = &modules[time->module];
        const char *name = text_base_name(module->path), *problem = states[time->module].problem;
        double unnamed_percent = report_percent(time->unnamed_ns, selection->time_ns);
        bool is_small =
            report_percent(time->sample_count, selection->sample_count) < noticeable_percent;
        size_t limit = is_small ? SMALL_PROBLEM_LIMIT : PROBLEM_LIMIT;
        if (*problem && report->warnings.count - earlier_count < limit)
            report_warn_and_lead(report, lead_to_samples("module", name, report), "%s", problem);
        else if (*problem && further_count++ < NAMED_LIMIT)
            text_printf(&further, "%s%s", further.length ? ", " : "", name);
        else if (!*problem && unnamed_percent >= noticeable_percent && module->kind != MODULE_VDSO)
            report_warn_and_lead(report, lead_to_samples("module", name, report),
                                 "%s has %.1f%% of the time in code without symbols; %s.", name,
                                 unnamed_percent, remedy_for(selection->profile, module, time));
    }
    if (further_count)
        report_warn_and_lead(report, LEAD_TO_MODULES,
                             "%zu more modules, with less time, lack symbols or debug info: %s%s.",
                             further_count, text_string(&further),
                             further_count > NAMED_LIMIT ? ", ..." : "");
}

static void warn_of_folding(const struct function_row *function, struct report *report)
{
    CLEANUP(text_release) struct text others = {0};
    const char *alias = function->aliases;
    for (unsigned i = 0; *alias && i < ALIAS_LIMIT; i++) {
        size_t length = strcspn(alias, "\n");
        text_append_string(&others, i ? ", " : "");
        text_append(&others, alias, length);
        alias += length + (alias[length] != '\0');
    }
    report_warn_and_lead(
        report, lead_to_samples("function", function->name, report),
        "%s is folded: it shares its code with %s%s, and has the time of all. To tell them "
        "apart, link with --icf=none and compile with -fno-ipa-icf.",
        function->name, text_string(&others), *alias ? " and others" : "");
}

static void warn_of_clashes(const struct selection *selection, const uint64_t *selves_ns,
                            struct report *report)
{
    const struct function_row *functions = profile_rows(selection->profile, TABLE_FUNCTIONS);
    size_t hottest = 0;
    uint64_t clashed_ns = 0;
    for (size_t id = 1; id <= profile_count(selection->profile, TABLE_FUNCTIONS); id++) {
        if (!(functions[id].flags & FUNCTION_CLASHED) || !selves_ns[id])
            continue;
        clashed_ns += selves_ns[id];
        hottest = !hottest || selves_ns[id] > selves_ns[hottest] ? id : hottest;
    }
    const char *other = functions[hottest].aliases;
    if (hottest)
        report_warn_and_lead(
            report, lead_to_samples("function", functions[hottest].name, report),
            "%.1f%% of the time is in JIT code whose names clash, such as '%s'%s%s%s: "
            "one address was reused, and it is not known when, so the split between them "
            "is uncertain. A perf map has no times; use a jitdump file, and let the "
            "recording finish.",
            report_percent(clashed_ns, selection->time_ns), functions[hottest].name,
            *other ? " and '" : "", other, *other ? "'" : "");
}

/* Each part of a job has its own row for a module. Those that would get one warning count as one,
 * or else each of many ranks would have too small a share to be told of. */
static void pool_parts(const struct profile *profile, struct module_time *times)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    const struct module_state_row *states = profile_rows(profile, TABLE_MODULE_STATES);
    CLEANUP(interner_release) struct interner identities = {0};
    CLEANUP(memory_cleanup)
    uint32_t *firsts =
        memory_alloc((size_t)profile_count(profile, TABLE_MODULES) + 1, sizeof *firsts);
    CLEANUP(text_release) struct text identity = {0};
    for (uint32_t id = 1; id <= profile_count(profile, TABLE_MODULES); id++) {
        text_set_length(&identity, 0);
        text_printf(&identity, "%s\n%s", modules[id].path, states[id].problem);
        uint32_t place = interner_add_string(&identities, text_string(&identity));
        if (!firsts[place]) {
            firsts[place] = id;
            continue;
        }
        struct module_time *first = &times[firsts[place]];
        first->self_ns += times[id].self_ns;
        first->unnamed_ns += times[id].unnamed_ns;
        first->sample_count += times[id].sample_count;
        first->is_unresolved |= times[id].is_unresolved;
        times[id] = (struct module_time){0};
    }
}

void symbol_warnings_add(const struct selection *selection, struct report *report)
{
    const struct profile *profile = selection->profile;
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    size_t module_count = profile_count(profile, TABLE_MODULES);
    size_t function_count = profile_count(profile, TABLE_FUNCTIONS);
    CLEANUP(memory_cleanup)
    struct module_time *times = memory_alloc(module_count + 1, sizeof *times);
    CLEANUP(memory_cleanup)
    uint64_t *selves_ns = memory_alloc(function_count + 1, sizeof(uint64_t));
    for (uint32_t id = 1; id <= module_count; id++)
        times[id].module = id;
    for (size_t address = 0; address <= profile_count(profile, TABLE_ADDRESSES); address++) {
        const struct address_sum *sum = &selection->by_address[address];
        if (!sum->has_bundles)
            continue;
        struct frame frame = frame_at(profile, (struct site){.address = (uint32_t)address}, false);
        struct module_time *time = &times[frame.module];
        time->self_ns += sum->time_ns;
        time->sample_count += sum->sample_count;
        time->is_unresolved |= !frame.function;
        if (!frame.function || functions[frame.function].flags & FUNCTION_UNNAMED)
            time->unnamed_ns += sum->time_ns;
        selves_ns[frame.function] += sum->time_ns;
    }
    pool_parts(profile, times);
    warn_of_modules(selection, times, report);
    warn_of_clashes(selection, selves_ns, report);
    for (size_t id = 1; id <= function_count; id++) {
        if (functions[id].flags & FUNCTION_FOLDED &&
            report_percent(selves_ns[id], selection->time_ns) >= noticeable_percent)
            warn_of_folding(&functions[id], report);
    }
}
