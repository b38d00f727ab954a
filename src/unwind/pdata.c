#include "unwind/pdata.h"

#include <string.h>

#include "object/pe_symbols.h"
#include "unwind/pdata_frame.h"

enum {
    PROBE_BYTES = 50,
    /* A function has no more parts than this, and each look-up stays short. */
    PART_LIMIT = 256,
};

/* ntdll.dll exports these. */
static const struct {
    const char *name;
    enum rule_kind kind;
} roots[PDATA_ROOT_COUNT] = {
    {"RtlUserThreadStart", RULE_THREAD_ENTRY},
    {"LdrInitializeThunk", RULE_THREAD_ENTRY},
    {"RtlUserFiberStart", RULE_FIBER_ENTRY},
};

struct pdata pdata_open(const struct object_file *object)
{
    struct pdata pdata = {.object = object};
    for (size_t i = 0; i < PDATA_ROOT_COUNT; i++)
        pdata.root_vaddrs[i] = pe_symbols_find_export(object, roots[i].name);
    return pdata;
}

static bool is_part_of(const struct object_file *object, struct pe_function entry,
                       struct pe_function primary)
{
    return pdata_frame_primary(object, entry).start_rva == primary.start_rva;
}

bool pdata_range(const struct pdata *pdata, uint64_t vaddr, uint64_t *start_vaddr_out,
                 uint64_t *end_vaddr_out)
{
    const struct object_file *object = pdata->object;
    const struct pe_image *pe = object_file_pe(object);
    struct pe_function range, next;
    if (vaddr - pe->base_vaddr > UINT32_MAX ||
        !pdata_frame_find(pe, (uint32_t)(vaddr - pe->base_vaddr), &range))
        return false;
    struct pe_function primary = pdata_frame_primary(object, range);
    for (int i = 0; i < PART_LIMIT && pdata_frame_find(pe, range.start_rva - 1, &next) &&
                    is_part_of(object, next, primary);
         i++)
        range.start_rva = next.start_rva;
    for (int i = 0; i < PART_LIMIT && pdata_frame_find(pe, range.end_rva, &next) &&
                    is_part_of(object, next, primary);
         i++)
        range.end_rva = next.end_rva;
    *start_vaddr_out = pe->base_vaddr + range.start_rva;
    *end_vaddr_out = pe->base_vaddr + range.end_rva;
    return true;
}

/* Code without an entry calls nothing and leaves the stack alone, but for MinGW's stack probe:
 * push rcx; push rax; cmp rax, 4096; ...; pop rax; pop rcx; ret */
static struct unwind_rule leaf_rule(const struct object_file *object, uint32_t rva)
{
    static const char probe[] = "\x51\x50\x48\x3d\x00\x10\x00\x00";
    struct unwind_rule rule = unwind_rule_no_frame;
    for (uint32_t run_bytes = 1; run_bytes < PROBE_BYTES; run_bytes++) {
        struct bytes code = pe_bytes_at(object, rva - run_bytes);
        if (code.size_bytes >= PROBE_BYTES && memcmp(code.data, probe, sizeof probe - 1) == 0)
            rule.cfa_offset += MIN(run_bytes, 2) * (int64_t)UNWIND_WORD_BYTES;
    }
    return rule;
}

struct unwind_rule pdata_rule(const struct pdata *pdata, uint64_t vaddr, bool is_return,
                              struct arena *rows)
{
    const struct object_file *object = pdata->object;
    const struct pe_image *pe = object_file_pe(object);
    uint32_t rva = (uint32_t)(vaddr - pe->base_vaddr);
    struct pe_function entry;
    /* A call that never returns may be its function's last instruction. */
    bool has_entry = pdata_frame_find(pe, rva - is_return, &entry);
    uint32_t start_rva = has_entry ? pdata_frame_primary(object, entry).start_rva : rva;
    for (size_t i = 0; i < PDATA_ROOT_COUNT; i++) {
        if (pdata->root_vaddrs[i] == pe->base_vaddr + start_rva)
            return (struct unwind_rule){.kind = roots[i].kind};
    }

    struct pdata_frame frame;
    if (is_return || !pdata_frame_of_epilogue(object, rva, &frame)) {
        if (!has_entry && !is_return)
            return leaf_rule(object, rva);
        if (!has_entry || !pdata_frame_of_prologue(object, entry, rva, &frame))
            return (struct unwind_rule){.kind = RULE_MISSING};
    }
    struct unwind_row row = pdata_frame_row(&frame);
    return unwind_rule_keeping_row(&row, frame.is_interrupted, rows);
}
