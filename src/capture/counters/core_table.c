#include "capture/counters/core_table.h"

#include <string.h>

#include "base/spelling.h"

#define FOUR_WIDE_EVENTS                                     \
    {"uops_issued.any", 0x0e, 0x01, 0, false},               \
        {"uops_retired.retire_slots", 0xc2, 0x02, 0, false}, \
    {                                                        \
        "idq_uops_not_delivered.core", 0x9c, 0x01, 0, false  \
    }

static const struct core_event sandy_bridge_slots[] = {
    FOUR_WIDE_EVENTS,
    {"int_misc.recovery_cycles", 0x0d, 0x03, 1, true},
    {0},
};

static const struct core_event skylake_slots[] = {
    FOUR_WIDE_EVENTS,
    {"int_misc.recovery_cycles", 0x0d, 0x01, 0, true},
    {0},
};

static const struct core_event zen_slots[] = {
    {"de_src_op_disp.all", 0x0aa, 0x07, 0, false},
    {"ex_ret_ops", 0x0c1, 0x00, 0, false},
    {"de_no_dispatch_per_slot.no_ops_from_frontend", 0x1a0, 0x01, 0, false},
    {"de_no_dispatch_per_slot.backend_stalls", 0x1a0, 0x1e, 0, false},
    {"de_no_dispatch_per_slot.smt_contention", 0x1a0, 0x60, 0, false},
    {0},
};

static const struct core_event sandy_bridge_hazards[] = {
    {"ld_blocks.store_forward", 0x03, 0x02, 0, false},
    {"ld_blocks_partial.address_alias", 0x07, 0x01, 0, false},
    {"mem_uops_retired.split_loads", 0xd0, 0x41, 0, false},
    {0},
};

static const struct core_event skylake_hazards[] = {
    {"ld_blocks.store_forward", 0x03, 0x02, 0, false},
    {"ld_blocks_partial.address_alias", 0x07, 0x01, 0, false},
    {"mem_inst_retired.split_loads", 0xd0, 0x41, 0, false},
    {0},
};

static const struct core_event golden_cove_hazards[] = {
    {"ld_blocks.store_forward", 0x03, 0x82, 0, false},
    {"ld_blocks.address_alias", 0x03, 0x04, 0, false},
    {"mem_inst_retired.split_loads", 0xd0, 0x41, 0, false},
    {0},
};

static const struct core_event gracemont_hazards[] = {
    {"ld_blocks.address_alias", 0x03, 0x04, 0, false},
    {"mem_uops_retired.split_loads", 0xd0, 0x41, 0, false},
    {0},
};

static const struct core_event crestmont_hazards[] = {
    {"ld_blocks.store_forward", 0x03, 0x02, 0, false},
    {"ld_blocks.address_alias", 0x03, 0x04, 0, false},
    {"mem_uops_retired.split_loads", 0xd0, 0x41, 0, false},
    {0},
};

static const struct core_event zen_hazards[] = {
    {"ls_bad_status2.stli_other", 0x24, 0x02, 0, false},
    {"ls_misal_loads.ma64", 0x47, 0x01, 0, false},
    {0},
};

enum {
    INTEL_FAMILY = 6,
    ZEN_3_AND_4_FAMILY = 0x19,
    ZEN_5_AND_6_FAMILY = 0x1a,
    MODEL_LIMIT = 20,
};

/* A hybrid CPU is listed twice: for its large cores, and as "small" for the others. */
static const struct {
    struct core_kind kind;
    bool is_small;
    uint8_t models[MODEL_LIMIT];
} intel_kinds[] = {
    {{"Sandy Bridge to Broadwell", 4, sandy_bridge_slots, sandy_bridge_hazards},
     .models = {0x2a, 0x2d, 0x3a, 0x3e, 0x3c, 0x3f, 0x45, 0x46, 0x3d, 0x47, 0x4f, 0x56}},
    {{"Skylake", 4, skylake_slots, skylake_hazards},
     .models = {0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6}},
    {{"Ice Lake", .hazards = skylake_hazards},
     .models = {0x7d, 0x7e, 0x6a, 0x6c, 0x8c, 0x8d, 0xa7}},
    {{"Golden Cove or later", .hazards = golden_cove_hazards},
     .models = {0x8f, 0xcf, 0xad, 0xae, 0x97, 0x9a, 0xb7, 0xba, 0xbf, 0xaa, 0xac, 0xb5, 0xbd, 0xc5,
                0xc6, 0xcc, 0xd5, 0xe5}},
    {{"Gracemont", .hazards = gracemont_hazards}, .models = {0xbe}},
    {{"Gracemont", .hazards = gracemont_hazards}, true, {0x97, 0x9a, 0xb7, 0xba, 0xbf}},
    {{"Crestmont or later", .hazards = crestmont_hazards}, .models = {0xaf, 0xb6, 0xdd}},
    {{"Crestmont or later", .hazards = crestmont_hazards},
     true,
     {0xaa, 0xac, 0xb5, 0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5}},
};

static const struct core_kind *find_amd(uint32_t family, uint32_t model)
{
    static const struct core_kind zen_4 = {"Zen 4", 6, zen_slots, zen_hazards},
                                  zen_5 = {"Zen 5 or 6", 8, zen_slots, zen_hazards},
                                  later = {"A later Zen", 0, zen_slots, zen_hazards};
    uint32_t series = model >> 4;
    bool is_zen_3 = series == 0 || series == 2 || series == 4 || series == 5;
    if (family == ZEN_3_AND_4_FAMILY)
        return is_zen_3 ? NULL : &zen_4;
    return family < ZEN_3_AND_4_FAMILY ? NULL : family == ZEN_5_AND_6_FAMILY ? &zen_5 : &later;
}

const struct core_kind *core_table_find(const struct pmus *pmus, const struct pmu *core)
{
    if (pmus->vendor == CPU_AMD)
        return find_amd(pmus->family, pmus->model);
    if (pmus->vendor != CPU_INTEL || pmus->family != INTEL_FAMILY || !pmus->model)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(intel_kinds); i++) {
        if (intel_kinds[i].is_small == pmu_is_small_core(core) &&
            memchr(intel_kinds[i].models, (int)pmus->model, MODEL_LIMIT))
            return &intel_kinds[i].kind;
    }
    return NULL;
}

static const struct core_event *find_in(const struct core_event *events, const char *name)
{
    for (; events && events->name; events++) {
        if (spelling_distance(events->name, name) == 0)
            return events;
    }
    return NULL;
}

const struct core_event *core_table_event(const struct core_kind *kind, const char *name)
{
    const struct core_event *event = find_in(kind->top_down, name);
    return event ? event : find_in(kind->hazards, name);
}

/* Both vendors lay out the register alike. AMD keeps the high bits of a code from bit 32 on. */
uint64_t core_event_config(const struct core_event *event)
{
    return (event->code & 0xffU) | (uint64_t)event->mask << 8 | (uint64_t)event->least_count << 24 |
           (uint64_t)(event->code >> 8) << 32;
}
