/* choice.c: sorts the result's addresses into machine functions, and chooses those to embed. */
#include <string.h>

#include "base/interner.h"
#include "base/key_sort.h"
#include "base/memory.h"
#include "base/units.h"
#include "record/embedding/embedding_state.h"
#include "store/code_index.h"

static const uint64_t LEAST_BUDGET_BYTES = 256 * KIB, BUDGET_BYTES_PER_SAMPLE = 48;
/* Or the memory that resolving takes would grow with the length of the run. */
static const uint64_t LARGEST_BUDGET_BYTES = 4 * MIB;
/* A caller's code explains less than the code that ran, so its time counts this much less. */
static const uint64_t CALLER_DISCOUNT = 16;

struct ranked_function {
    uint64_t key;
    struct sampled_function *function;
};

static uint32_t function_key(struct interner *keys, uint32_t module, uint64_t start_vaddr)
{
    const uint64_t key[] = {module, start_vaddr};
    return interner_add(keys, key, sizeof key);
}

static bool load_code(const struct object_file *object, const struct code_range *ranges,
                      size_t count, struct flow_source *out)
{
    *out = (struct flow_source){.part_count = count, .is_32_bit = object_file_is_32_bit(object)};
    for (size_t i = 0; i < count; i++) {
        struct bytes bytes = object_file_bytes_at(object, ranges[i].start_vaddr);
        uint64_t size_bytes = ranges[i].end_vaddr - ranges[i].start_vaddr;
        if (size_bytes == 0 || size_bytes > MIN(bytes.size_bytes, FLOW_CODE_LIMIT_BYTES))
            return false;
        out->parts[i] = (struct flow_span){ranges[i].start_vaddr, {bytes.data, size_bytes}};
    }
    return count > 0;
}

/* NULL if its code cannot be read. A function's key is its position in `functions`, from 1. */
static struct sampled_function *function_of(struct embedding *embedding, uint32_t module,
                                            const struct code_range *ranges, size_t part_count,
                                            struct interner *keys)
{
    struct sampled_function found = {
        .module = module,
        .object = resolution_object(embedding->resolution, module),
    };
    if (!load_code(found.object, ranges, part_count, &found.code))
        return NULL;
    uint32_t key = function_key(keys, module, ranges[0].start_vaddr);
    if (key > embedding->functions.count)
        VEC_PUSH(&embedding->functions, found);
    return &embedding->functions.items[key - 1];
}

static void gather_module(struct embedding *embedding, uint32_t module, struct interner *keys)
{
    size_t count = 0;
    struct resolution_address *all = resolution_addresses(embedding->resolution, module, &count);
    if (!count || !resolution_object(embedding->resolution, module))
        return;
    bool has_debug_info = resolution_has_debug_info(embedding->resolution, module);
    struct sampled_function *function = NULL;
    for (size_t i = 0; i < count; i++) {
        struct code_range ranges[FLOW_PART_LIMIT];
        size_t part_count = resolution_extent(embedding->resolution, module, all[i].vaddr, ranges);
        if (!function || !part_count || ranges[0].start_vaddr != function->code.parts[0].vaddr)
            function = function_of(embedding, module, ranges, part_count, keys);
        if (!function)
            continue;
        function->has_debug_info = has_debug_info;
        VEC_PUSH(&function->addresses, &all[i]);
        function->self_count += all[i].self_count;
        function->total_count += all[i].total_count;
    }
}

static void gather(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    CLEANUP(interner_release) struct interner keys = {0};
    for (uint32_t module = 1; module <= store_reader_count(result, TABLE_MODULES); module++)
        gather_module(embedding, module, &keys);
    const struct code_row *codes = store_reader_rows(result, TABLE_CODES);
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_CODES); id++) {
        uint32_t key = function_key(&keys, codes[id].module, codes[id].start);
        if (key <= embedding->functions.count && code_row_is_entry(&codes[id]))
            embedding->functions.items[key - 1].first_code = id;
    }
}

/* Scopes, template arguments and parameters may be left out. A match too many does no harm. */
static bool is_meant(const char *name, const char *typed)
{
    /* A name may start with "(anonymous namespace)". */
    const char *parameters = text_ends_with(typed, ")") ? strchr(typed + 1, '(') : NULL;
    size_t length = parameters ? (size_t)(parameters - typed) : strlen(typed);
    for (const char *at = name; *at; at++) {
        bool starts_word = at == name || at[-1] == ':';
        if (starts_word && strncmp(at, typed, length) == 0 && strchr("<(", at[length]))
            return true;
    }
    return false;
}

/* By the names in the result, inlined ones too. False if nothing matches. */
static bool mark_by_rows(struct embedding *embedding, const char *typed)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    const struct function_row *functions = store_reader_rows(result, TABLE_FUNCTIONS);
    const struct location_row *locations = store_reader_rows(result, TABLE_LOCATIONS);
    const struct symbol_row *symbols = store_reader_rows(result, TABLE_SYMBOLS);
    const struct skid_row *skids = store_reader_rows(result, TABLE_SKIDS);
    size_t location_count = store_reader_count(result, TABLE_LOCATIONS);
    CLEANUP(memory_cleanup) bool *is_under = memory_alloc(location_count + 1, sizeof *is_under);
    for (size_t id = 1; id <= location_count; id++)
        is_under[id] = is_under[locations[id].caller] ||
                       is_meant(functions[locations[id].function].name, typed);
    bool is_known = false;
    for (size_t id = 1; id <= store_reader_count(result, TABLE_SYMBOLS); id++) {
        bool matches = is_under[symbols[id].location];
        for (uint32_t skid = symbols[id].skid; skid; skid = skids[skid].next)
            matches |= is_under[skids[skid].location];
        embedding->is_asked_for[id] |= matches;
        is_known |= matches;
    }
    return is_known;
}

/* By the symbols, which this pass may be the first to have. */
static bool mark_by_symbols(struct embedding *embedding, const char *typed)
{
    bool is_known = false;
    VEC_EACH(function, &embedding->functions) {
        const char *name = resolution_name_at(embedding->resolution, function->module,
                                              function->code.parts[0].vaddr);
        if (!name || !is_meant(name, typed))
            continue;
        VEC_EACH(address, &function->addresses)
            embedding->is_asked_for[(*address)->id] = true;
        is_known = true;
    }
    return is_known;
}

static struct error *mark_asked_for(struct embedding *embedding, const char *typed)
{
    bool is_in_rows = mark_by_rows(embedding, typed);
    if (mark_by_symbols(embedding, typed) || is_in_rows)
        return NULL;
    return error_new(ERROR_NOT_FOUND,
                     "no function with samples is called '%s'; 'hotspur report hotspots' lists the "
                     "names, and 'hotspur resolve' without --function may find more",
                     typed);
}

/* A large program has hundreds of busy callers, which without lines show little. */
static uint64_t count_that_tells(const struct sampled_function *function)
{
    return function->has_debug_info ? function->total_count : function->self_count;
}

static uint64_t rank_of(const struct sampled_function *function)
{
    return function->self_count * CALLER_DISCOUNT + count_that_tells(function);
}

static int compare_places(const void *left, const void *right)
{
    const struct sampled_function *a = left, *b = right;
    return a->module != b->module ? COMPARE(a->module, b->module)
                                  : COMPARE(a->code.parts[0].vaddr, b->code.parts[0].vaddr);
}

static uint64_t size_of(const struct sampled_function *function)
{
    return function->code.parts[0].bytes.size_bytes + function->code.parts[1].bytes.size_bytes;
}

static void apply_rule(struct embedding *embedding)
{
    uint64_t sample_count = resolution_sample_count(embedding->resolution);
    uint64_t left_bytes = MAX(LEAST_BUDGET_BYTES, BUDGET_BYTES_PER_SAMPLE * sample_count);
    left_bytes = MIN(left_bytes, LARGEST_BUDGET_BYTES);
    CLEANUP(vec_release) VEC(struct ranked_function) ranked = {0};
    VEC_EACH(function, &embedding->functions)
        VEC_PUSH(&ranked, (struct ranked_function){function->addresses.items[0]->id, function});
    VEC_SORT_BY_KEY(&ranked); /* Of equal ranks, the one that was seen first goes first. */
    VEC_EACH(entry, &ranked)
        entry->key = ~rank_of(entry->function);
    VEC_SORT_BY_KEY(&ranked);
    VEC_EACH(entry, &ranked) {
        struct sampled_function *function = entry->function;
        function->is_chosen = embedding_matters(embedding, count_that_tells(function)) ||
                              size_of(function) <= left_bytes;
        if (function->is_chosen)
            left_bytes -= MIN(left_bytes, size_of(function));
    }
    VEC_SORT(&embedding->functions, compare_places); /* Neighbours compress better. */
}

struct error *embedding_choose(struct embedding *embedding)
{
    const struct resolver_options *options = resolution_options(embedding->resolution);
    const struct store_reader *result = resolution_result(embedding->resolution);
    embedding->is_asked_for =
        memory_alloc((size_t)store_reader_count(result, TABLE_ADDRESSES) + 1, sizeof(bool));
    gather(embedding);
    for (size_t i = 0; i < options->functions.count; i++)
        TRY(mark_asked_for(embedding, options->functions.items[i]));
    apply_rule(embedding);
    VEC_EACH(function, &embedding->functions) {
        function->is_chosen |= options->embeds_all || function->first_code;
        VEC_EACH(address, &function->addresses)
            function->is_chosen |= embedding->is_asked_for[(*address)->id];
    }
    return NULL;
}
