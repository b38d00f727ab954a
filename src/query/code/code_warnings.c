/* code_warnings.c: see code_warnings.h. */
#include "query/code/code_warnings.h"

#include "base/memory.h"

static const double NOTICEABLE_PERCENT = 5, SLIGHT_PERCENT = 0.1;

const char *code_warnings_finer_lines(const struct profile *profile, uint32_t function)
{
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    if (modules[functions[function].module].kind == MODULE_ANONYMOUS)
        return "To tell them apart, spread the statement over several lines.";
    if (modules[functions[function].module].image_base)
        return "To tell them apart, spread the statement or macro over several lines or inline "
               "functions, and build with full debug info (/Zi or /Z7, and /Zo; with MinGW, -g).";
    return "To tell them apart, spread the statement or macro over several lines or inline "
           "functions, and build with full debug info (gcc -g, clang -g "
           "-fdebug-info-for-profiling, "
           "rustc -C debuginfo=2).";
}

/* Time by id, of the frames that the view shows. */
struct census {
    uint64_t *function_ns, *lineless_ns, *file_ns;
    uint64_t all_ns;
};

static void count_frame(const struct frame *frame, uint64_t time_ns, struct census *census)
{
    census->function_ns[frame->function] += time_ns;
    census->lineless_ns[frame->function] += frame->file ? 0 : time_ns;
    census->file_ns[frame->file] += time_ns;
}

/* A function that only calls has no self time, so the subject's frames count anywhere in a stack.
 */
static void take_census(const struct subject *subject, struct census *census)
{
    const struct profile *profile = subject->selection.profile;
    const struct stack_row *stacks = profile_rows(profile, TABLE_STACKS);
    size_t stack_count = profile_count(profile, TABLE_STACKS);
    bool inlines = !subject->query.folds_inlines;
    CLEANUP(memory_cleanup) uint64_t *below_ns = memory_alloc(stack_count + 1, sizeof *below_ns);
    VEC_EACH(bundle, &subject->selection.bundles) {
        below_ns[stacks[bundle->stack].parent] += bundle->time_ns;
        struct frame frame = frame_at(profile, bundle_site(profile, bundle), inlines);
        if (subject->set.name && !subject_has_frame(subject, &frame))
            continue;
        census->all_ns += bundle->time_ns;
        do
            count_frame(&frame, bundle->time_ns, census);
        while (frame_step_out(profile, &frame) &&
               (!subject->set.name || subject_has_frame(subject, &frame)));
    }
    for (size_t id = stack_count; subject->set.name && id > 0; id--) {
        below_ns[stacks[id].parent] += below_ns[id];
        struct frame frame =
            frame_at(profile, (struct site){.address = stacks[id].address}, inlines);
        if (below_ns[id] && subject_has_frame(subject, &frame))
            count_frame(&frame, below_ns[id], census);
    }
}

static void warn_of_no_lines(const struct subject *subject, const struct function_row *function,
                             struct report *report)
{
    const struct profile *profile = subject->selection.profile;
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    const struct module_state_row *states = profile_rows(profile, TABLE_MODULE_STATES);
    /* A view of all functions has one warning for each module. */
    const char *name = subject->set.name
                           ? function->name
                           : arena_printf(&report->arena, "Hot code in %s",
                                          text_base_name(modules[function->module].path));
    bool is_file = modules[function->module].kind == MODULE_FILE;
    /* A module gets its state when its debug info is searched, which a killed recorder never did.
     */
    const struct module_state_row *state = &states[function->module];
    if (state->flags & MODULE_STATE_LINES_PUT_OFF || (is_file && !state->module))
        report_warn(report, "The lines of %s were not read yet; run 'hotspur resolve %s'.",
                    text_base_name(modules[function->module].path), profile_name(profile));
    else if (modules[function->module].image_base)
        report_warn(report,
                    "%s has no line information. Compile with /Zi or /Z7, and /Zo, and link with "
                    "/DEBUG (with MinGW, build with -g), or give the folder of its full PDB to "
                    "'hotspur resolve %s --search-dir'.",
                    name, profile_name(profile));
    else if (is_file)
        report_warn(
            report,
            "%s has no line information. Build with -g (gcc, clang) or -C debuginfo=1 (rustc; "
            "in Cargo, debug = true) and do not strip, or install the debug package and run "
            "'hotspur resolve %s'.",
            name, profile_name(profile));
    else
        report_warn(report, "%s has no line information.", name);
}

static void warn_of_build(const struct profile *profile, const struct function_row *function,
                          struct report *report)
{
    const struct module_row *modules = profile_rows(profile, TABLE_MODULES);
    bool has_pdb = *modules[function->module].pdb_path;
    if (function->flags & FUNCTION_UNOPTIMISED)
        report_warn(report,
                    "%s was built without optimisation, so its times say little about a release "
                    "build. Build with %s.",
                    function->name,
                    has_pdb ? "/O2 /Zi, and link with /DEBUG"
                            : "-O2 -g (gcc, clang) or -C opt-level=3 -C debuginfo=1 (rustc; in "
                              "Cargo, --release)");
    if (function->flags & FUNCTION_OMITS_INLINES)
        report_warn(
            report,
            "The debug info of %s leaves out inlined functions, so their time stands on the "
            "lines that call them. Compile with /Zo.",
            function->name);
}

static void warn_of_change(const char *path, enum source_state state, struct report *report)
{
    if (state == SOURCE_CHANGED || state == SOURCE_NEWER)
        report_warn(report,
                    "%s changed after the build (%s), so times may stand beside the wrong text. "
                    "Rebuild and record again, or give 'hotspur resolve' the compiled version with "
                    "--source-dir.",
                    path,
                    state == SOURCE_CHANGED ? "its MD5 or SHA is not the one that the compiler took"
                                            : "it is newer than the binary");
}

void code_warnings_add(const struct subject *subject, struct report *report)
{
    const struct profile *profile = subject->selection.profile;
    size_t function_count = profile_count(profile, TABLE_FUNCTIONS);
    size_t file_count = profile_count(profile, TABLE_FILES);
    CLEANUP(arena_release) struct arena scratch = {0};
    struct census census = {
        .function_ns = ARENA_ARRAY(&scratch, uint64_t, function_count + 1),
        .lineless_ns = ARENA_ARRAY(&scratch, uint64_t, function_count + 1),
        .file_ns = ARENA_ARRAY(&scratch, uint64_t, file_count + 1),
    };
    take_census(subject, &census);
    uint64_t least_ns = (uint64_t)((double)census.all_ns * NOTICEABLE_PERCENT / 100) + 1;
    const struct function_row *functions = profile_rows(profile, TABLE_FUNCTIONS);
    for (size_t id = 1; id <= function_count; id++) {
        if (census.function_ns[id] < least_ns)
            continue;
        if (census.lineless_ns[id] == census.function_ns[id] && !functions[id].file)
            warn_of_no_lines(subject, &functions[id], report);
        warn_of_build(profile, &functions[id], report);
    }
    const struct file_row *files = profile_rows(profile, TABLE_FILES);
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    for (size_t id = 1; id <= file_count; id++)
        if (census.file_ns[id] >= (subject->set.name ? 1 : least_ns))
            warn_of_change(files[id].path, sources[id].state, report);
}

void code_warnings_of_unlisted(const struct code_times *times, struct report *report)
{
    const struct subject *subject = times->subject;
    const char *name = subject->set.name;
    bool has_code = false;
    VEC_EACH(listing, &times->listings.all)
        has_code |= listing->is_sampled;
    bool is_slight = name ? times->unlisted_ns == 0
                          : report_percent(times->unlisted_ns, report->whole_ns) < SLIGHT_PERCENT;
    if (is_slight && (has_code || !name))
        return;
    const char *command = name ? subject_resolve_command(subject, name, &report->arena)
                               : arena_printf(&report->arena, "hotspur resolve %s --all",
                                              profile_name(subject->selection.profile));
    const char *remedy =
        arena_printf(&report->arena,
                     "Unless it is kernel or JIT code, this adds it from the binary: %s", command);
    if (name && !has_code)
        report_warn(report, "No code of %s is embedded for these samples. %s", name, remedy);
    else
        report_warn(report, "%s (%.1f%%) lies in code that is not embedded, and is left out. %s",
                    report_amount(report, times->unlisted_ns),
                    report_percent(times->unlisted_ns, report->whole_ns), remedy);
}

void code_warnings_of_missing_source(const struct subject *subject, uint32_t file,
                                     struct report *report)
{
    const struct profile *profile = subject->selection.profile;
    const char *path = ((const struct file_row *)profile_rows(profile, TABLE_FILES))[file].path;
    const struct source_row *sources = profile_rows(profile, TABLE_SOURCES);
    const char *command = subject_resolve_command(subject, subject->set.name, &report->arena);
    switch (sources[file].state) {
    case SOURCE_NOT_CHOSEN:
        report_warn(report, "The source of %s is not embedded. To add it: %s", path, command);
        break;
    case SOURCE_WITHHELD:
        report_warn(report,
                    "The source of %s was left out by --no-sources. To add it: %s --sources", path,
                    command);
        break;
    case SOURCE_NOT_FOUND:
        report_warn(report,
                    "The source of %s was not found. To add it, give --source-dir FOLDER or "
                    "--source-map OLD=NEW to: %s",
                    path, command);
        break;
    case SOURCE_NOT_TEXT:
        report_warn(report, "%s is not a text file, so it was not embedded.", path);
        break;
    case SOURCE_TOO_LARGE:
        report_warn(report, "%s is over 16 MiB, so it was not embedded.", path);
        break;
    default:
        break;
    }
}
