/* kallsyms_target.c: a list of kernel symbols, as `import --kallsyms` takes. */
#include "fuzz.h"
#include "symbols/kernel_symbols.h"

static void run(struct bytes input)
{
    CLEANUP(text_release) struct text storage = {0};
    CLEANUP(symbol_table_release) struct symbol_table table = {0};
    fuzz_accepts(kernel_symbols_read(fuzz_file(input), &storage, &table));
    symbol_table_sort(&table);
    VEC_EACH(symbol, &table.symbols) {
        struct symbol_group group = symbol_table_at(&table, symbol->start_vaddr);
        if (group.count)
            fuzz_read_string(symbol_group_plainest(group)->name);
    }
}

const struct fuzz_target kallsyms_target = {"kallsyms", run, NULL};
