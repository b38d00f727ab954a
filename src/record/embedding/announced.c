/* announced.c: JIT code, whose bytes and lines the result has already. Its addresses are reused, so
 * each address names its code. */
#include "base/id_map.h"
#include "base/key_sort.h"
#include "record/embedding/embedding_state.h"

static struct sampled_function *function_for(struct embedding *embedding, uint32_t code_id,
                                             struct id_map *positions)
{
    uint32_t position = id_map_get(positions, code_id);
    if (position)
        return &embedding->functions.items[position - 1];
    const struct code_row *codes =
        store_reader_rows(resolution_result(embedding->resolution), TABLE_CODES);
    const struct code_row *code = &codes[code_id];
    if (!code->bytes.size_bytes || code->bytes.size_bytes > FLOW_CODE_LIMIT_BYTES)
        return NULL;
    id_map_put(positions, code_id, (uint32_t)embedding->functions.count + 1);
    return VEC_PUSH(
        &embedding->functions,
        (struct sampled_function){.module = code->module,
                                  .code = {.parts = {{code->offset, code->bytes}}, .part_count = 1},
                                  .first_code = code_id});
}

void embedding_gather_announced(struct embedding *embedding)
{
    const struct store_reader *result = resolution_result(embedding->resolution);
    const struct jit_address_row *rows = store_reader_rows(result, TABLE_JIT_ADDRESSES);
    CLEANUP(id_map_release) struct id_map positions = {0};
    for (uint32_t module = 1; module <= store_reader_count(result, TABLE_MODULES); module++) {
        size_t count = 0;
        struct resolution_address *all =
            resolution_addresses(embedding->resolution, module, &count);
        for (size_t i = 0; i < count; i++) {
            struct sampled_function *function =
                function_for(embedding, rows[all[i].id].code, &positions);
            if (!function)
                continue;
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
        if (function->object)
            continue;
        VEC_EACH(move, &function->moves) {
            uint32_t position = (uint32_t)(move->vaddr - function->code.parts[0].vaddr);
            size_t count = VEC_COUNT_UP_TO(&lines, id_map_pair(function->first_code, position));
            move->announced_location = count ? lines.items[count - 1].location : 0;
        }
    }
}
