/* announced.c: JIT code, whose bytes and lines the result has already. Its addresses are reused, so
 * each address names its code. */
#include "base/id_map.h"
#include "base/key_sort.h"
#include "base/memory.h"
#include "record/embedding/embedding_state.h"

/* Gives its position in `functions`, counting from 1, or 0 if the code cannot be analysed. */
static uint32_t add_function(struct embedding *embedding, uint32_t code_id)
{
    const struct code_row *codes =
        store_reader_rows(resolution_result(embedding->resolution), TABLE_CODES);
    const struct code_row *code = &codes[code_id];
    if (!code->bytes.size_bytes || code->bytes.size_bytes > FLOW_CODE_LIMIT_BYTES)
        return 0;
    VEC_PUSH(
        &embedding->functions,
        (struct sampled_function){.module = code->module,
                                  .code = {.parts = {{code->offset, code->bytes}}, .part_count = 1},
                                  .first_code = code_id});
    return (uint32_t)embedding->functions.count;
}

void embedding_gather_announced(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    const struct jit_address_row *rows = store_reader_rows(result, TABLE_JIT_ADDRESSES);
    CLEANUP(memory_cleanup)
    uint32_t *positions =
        memory_alloc(store_reader_count(result, TABLE_CODES) + 1ULL, sizeof *positions);
    for (uint32_t module = 1; module <= store_reader_count(result, TABLE_MODULES); module++) {
        size_t count = 0;
        struct resolution_address *all =
            resolution_addresses(embedding->resolution, module, &count);
        for (size_t i = 0; i < count; i++) {
            uint32_t code = rows[all[i].id].code;
            if (!positions[code])
                positions[code] = add_function(embedding, code);
            if (!positions[code])
                continue;
            struct sampled_function *function = &embedding->functions.items[positions[code] - 1];
            VEC_PUSH(&function->addresses, &all[i]);
            function->self_count += all[i].self_count;
        }
    }
}

struct placed_location {
    uint64_t place; /* The code and the position. */
    uint32_t location;
};

void embedding_locate_announced(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    const struct code_line_row *rows = store_reader_rows(result, TABLE_CODE_LINES);
    CLEANUP(vec_release) VEC(struct placed_location) lines = {0};
    for (uint32_t id = 1; id <= store_reader_count(result, TABLE_CODE_LINES); id++)
        VEC_PUSH(&lines, (struct placed_location){id_map_pair(rows[id].code, rows[id].position),
                                                  rows[id].location});
    VEC_SORT_BY_KEY(&lines);
    VEC_EACH(function, &embedding->functions) {
        if (function->object || !lines.count)
            continue;
        VEC_EACH(move, &function->moves) {
            uint32_t position = (uint32_t)(move->vaddr - function->code.parts[0].vaddr);
            size_t count = VEC_COUNT_UP_TO(&lines, id_map_pair(function->first_code, position));
            move->announced_location = count ? lines.items[count - 1].location : 0;
        }
    }
}
