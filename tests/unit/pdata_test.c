/* pdata_test.c: rules from .pdata agree with the compiler's own DWARF, and damage does no harm.
 * Wine's DLLs carry both. */
#include <stdlib.h>
#include <string.h>

#include "object/pe_symbols.h"
#include "testing.h"
#include "unwind/cfi_program.h"
#include "unwind/pdata.h"
#include "unwind/unwind_table.h"

#define WINE_DLLS "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/"

static struct object_file *open_dll(const char *path)
{
    struct object_file *object = NULL;
    error_destroy(object_file_open(path, &object));
    if (!object) {
        print_message("needs Wine: apt-get install wine64\n");
        skip();
    }
    return object;
}

struct tally {
    size_t compared_count, differing_count;
};

/* Where the row changes, an instruction starts: that is each step of a prologue or an epilogue. */
static void compare_entry(struct unwind_table *table, const struct cfi_entry *entry,
                          struct tally *tally)
{
    struct unwind_row row, before = {0};
    for (uint64_t vaddr = entry->start_vaddr; vaddr < entry->end_vaddr; vaddr++, before = row) {
        assert_true(cfi_program_run(entry, vaddr, &row));
        if (row.cfa.offset == before.cfa.offset || row.cfa.register_number != REGISTER_RSP)
            continue;
        struct unwind_rule rule = unwind_table_rule(table, vaddr, false);
        if (rule.kind != RULE_SIMPLE || rule.cfa_register != REGISTER_RSP)
            continue;
        tally->compared_count++;
        tally->differing_count += rule.cfa_offset != row.cfa.offset;
    }
}

static void rules_agree_with_dwarf(void **state)
{
    (void)state;
    CLEANUP(object_file_cleanup) struct object_file *object = open_dll(WINE_DLLS "kernel32.dll");
    CLEANUP(unwind_table_cleanup) struct unwind_table *table = unwind_table_create(object);
    const struct object_section *stored = object_file_section(object, ".debug_frame");
    if (!stored) {
        print_message("needs a Wine that was built with debug info\n");
        skip();
        return;
    }
    struct cfi_section section = {
        .bytes = stored->stored, .pointer_bytes = 8, .is_debug_frame = true};
    struct tally tally = {0};
    uint64_t offset = 0;
    do {
        struct cfi_entry entry;
        if (cfi_entry_parse(&section, offset, &entry, &offset))
            compare_entry(table, &entry, &tally);
    } while (offset);
    assert_true(tally.compared_count > 1000);
    assert_int_equal(tally.differing_count, 0);
}

static void exercise(const struct object_file *object, uint64_t *seed)
{
    CLEANUP(symbol_table_release) struct symbol_table symbols = {0};
    CLEANUP(unwind_table_cleanup) struct unwind_table *table = unwind_table_create(object);
    error_destroy(pe_symbols_add_coff(&symbols, object));
    error_destroy(pe_symbols_add_exports(&symbols, object));
    symbol_table_sort(&symbols);
    for (int i = 0; i < 100; i++) {
        uint64_t vaddr = object_file_pe(object)->base_vaddr + testing_random(seed, 0x4000),
                 start = 0, end = 0;
        unwind_table_rule(table, vaddr, i % 2);
        if (unwind_table_range(table, vaddr, &start, &end))
            assert_in_range(vaddr, start, end - 1);
    }
}

static void damage_does_no_harm(void **state)
{
    (void)state;
    CLEANUP(object_file_cleanup) struct object_file *sound = open_dll(WINE_DLLS "version.dll");
    struct bytes image = object_file_image(sound);
    const char *const parts[] = {".pdata", ".xdata", ".edata"};
    uint8_t *copy = malloc(image.size_bytes);
    size_t opened_count = 0;
    for (uint64_t round = 0, seed = 1; round < 600; round++) {
        struct bytes part = round % 5 < 3    ? object_file_section(sound, parts[round % 5])->stored
                            : round % 5 == 3 ? object_file_pe(sound)->symbols
                                             : (struct bytes){image.data, 1024};
        memcpy(copy, image.data, image.size_bytes);
        for (int i = 0; i < 12 && part.size_bytes; i++)
            copy[part.data - image.data + testing_random(&seed, part.size_bytes)] =
                (uint8_t)testing_random(&seed, 256);
        size_t size_bytes =
            round % 7 ? image.size_bytes : 1 + testing_random(&seed, image.size_bytes);
        CLEANUP(object_file_cleanup) struct object_file *object = NULL;
        error_destroy(
            object_file_open_image("damaged.dll", (struct bytes){copy, size_bytes}, &object));
        if (object)
            exercise(object, &seed);
        opened_count += object != NULL;
    }
    free(copy);
    assert_true(opened_count > 400);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_agree_with_dwarf),
        cmocka_unit_test(damage_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
