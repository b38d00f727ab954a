/* resolution_advice.c: says how well a module is resolved, and what would make it better. */
#include <string.h>

#include "object/package_owner.h"
#include "record/resolve/resolution_state.h"

enum {
    /* Missing names are worth a warning from this much of the self time on. */
    NOTICEABLE_PERCENT = 1,
    NOTICEABLE_SAMPLE_COUNT = 5,
};

/* Debian's Chromium, for one, has no unwind entries to tell its functions apart by. */
static const char *naming_of(const struct module_pass *module)
{
    uint64_t blind_count = 0;
    VEC_EACH(address, &module->addresses) {
        if (address->self_count &&
            !module_symbols_code_at(module->symbols, address->vaddr).end_vaddr)
            blind_count += address->self_count;
    }
    return blind_count * 2 > module->unnamed_self_count
               ? "by address, in blocks of 4 KiB that may hold several"
               : "by address";
}

static struct error *advise_on_symbols(const char *path, const char *naming)
{
    CLEANUP(text_release) struct text package = {0};
    if (!package_owner_find(path, &package) && !package_owner_is_likely(path))
        return error_new(ERROR_NOT_FOUND,
                         "%s has no symbols, so its functions are named %s; build it with -g "
                         "and do not strip it, or give the folder of its debug file to 'hotspur "
                         "resolve --search-dir'",
                         path, naming);
    CLEANUP(text_release) struct text hint = {0};
    if (package.length)
        text_printf(&hint, " (usually %s-%s)", package.data,
                    strcmp(package.data, "libc6") == 0 ? "dbg" : "dbgsym");
    return error_new(
        ERROR_NOT_FOUND,
        "%s has no symbols for its internal functions, which are named %s; "
        "install its debug package%s or set DEBUGINFOD_URLS, then run 'hotspur resolve'",
        text_base_name(path), naming, text_string(&hint));
}

static struct error *advise_on_pe_symbols(const struct module_symbols *symbols)
{
    const char *path = symbols->row.path, *pdb_path = symbols->row.pdb_path;
    if (symbols->pdb)
        return error_new(
            ERROR_NOT_FOUND,
            "%s does not describe all functions, so some are named by address; compile "
            "every file with /Zi or /Z7 and link with /DEBUG:FULL",
            msf_path(pdb_file(symbols->pdb)));
    if (*pdb_path)
        return error_new(
            ERROR_NOT_FOUND,
            "The PDB of %s (%s) was not found, so only its exported functions are named; "
            "give its folder or symbol store to 'hotspur resolve --search-dir', or list "
            "that in _NT_SYMBOL_PATH",
            text_base_name(path), pdb_path);
    return error_new(
        ERROR_NOT_FOUND,
        "%s has no symbols, so only its exported functions are named; compile it with "
        "/Zi or /Z7, and /Zo, and link it with /DEBUG (with MinGW, build it with -g and "
        "do not strip it)",
        path);
}

static bool lacks_names(const struct resolution *resolution, const struct module_pass *module)
{
    const struct module_symbols *symbols = module->symbols;
    return symbols->row.kind == MODULE_FILE && symbols->object &&
           !module_symbols_dwarf_file(symbols) &&
           module->unnamed_self_count >= NOTICEABLE_SAMPLE_COUNT &&
           module->unnamed_self_count * 100 >= resolution->sample_count * NOTICEABLE_PERCENT;
}

static struct module_state_row old_state(const struct resolution *resolution, uint32_t module)
{
    const struct module_state_row *rows =
        store_reader_rows(resolution->result, TABLE_MODULE_STATES);
    return rows[module <= store_reader_count(resolution->result, TABLE_MODULE_STATES) ? module : 0];
}

static void tell_outcome(const struct resolution *resolution, const struct module_pass *module)
{
    const struct module_symbols *symbols = module->symbols;
    struct progress_listener listener = resolution->resolver->options.listener;
    CLEANUP(text_release) struct text line = {0};
    if (module->improved_count) {
        text_printf(&line, "%s: %s for %zu address%s", text_base_name(symbols->row.path),
                    symbols->state_flags & MODULE_STATE_LINES ? "names and lines" : "names",
                    module->improved_count, module->improved_count == 1 ? "" : "es");
        listener.tell(listener.context, line.data);
    }
    if (symbols->problems.length) {
        text_set_length(&line, 0);
        text_printf(&line, "warning: %s", symbols->problems.data);
        listener.tell(listener.context, line.data);
    }
}

void resolution_write_state(struct resolution *resolution, struct module_pass *module)
{
    struct module_symbols *symbols = module->symbols;
    if (symbols->pdb)
        module_symbols_add_problem(symbols, pdb_check(symbols->pdb));
    if (!symbols->problems.length && lacks_names(resolution, module))
        module_symbols_add_problem(symbols,
                                   symbols->row.image_base
                                       ? advise_on_pe_symbols(symbols)
                                       : advise_on_symbols(symbols->row.path, naming_of(module)));
    if (resolution->resolver->options.listener.tell)
        tell_outcome(resolution, module);

    /* A search that gained nothing says nothing about what the result already holds. */
    struct module_state_row old = old_state(resolution, symbols->id);
    if (old.module && !module->improved_count)
        return;
    struct module_state_row state = {symbols->id, old.flags | symbols->state_flags,
                                     text_string(&symbols->problems)};
    if (state.flags & MODULE_STATE_LINES)
        state.flags &= ~(uint32_t)MODULE_STATE_LINES_PUT_OFF;
    store_batch_add(resolution_batch(resolution), TABLE_MODULE_STATES, &state);
}
