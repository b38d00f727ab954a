#include "record/jit/listings.h"

#include <string.h>

#include "base/hash.h"

#define EMBEDDED_LIMIT_BYTES (16 * MIB)

void jit_listings_release(struct jit_listings *listings)
{
    id_map_release(&listings->ids_by_code);
    id_map_release(&listings->ids_by_content);
}

/* A compiler may put the same function in the same place again and again. Its texts are interned.
 */
static uint64_t content_key(const struct jit_subject *subject)
{
    const struct jit_code *code = subject->match.code;
    const uint64_t identity[] = {subject->site->module->id, code->start_vaddr,
                                 (uintptr_t)code->name,
                                 subject->index->has_inlined_code ? code->serial : 0};
    uint64_t key =
        hash_bytes(identity, sizeof identity) + hash_bytes(code->bytes, code->size_bytes);
    for (const struct jit_line *line = code->lines; line && line < code->lines + code->line_count;
         line++)
        key =
            hash_u64(key + id_map_pair((uint32_t)line->offset, line->line)) + (uintptr_t)line->file;
    return key;
}

uint32_t jit_listings_embed(struct jit_listings *listings, const struct jit_subject *subject,
                            struct store_batch *batch, struct jit_names *names)
{
    const struct jit_code *code = subject->match.code;
    if (!code || !code->bytes || code->is_32_bit || subject->match.rival)
        return 0;
    uint32_t module = subject->site->module->id;
    uint32_t id = id_map_get(&listings->ids_by_code, id_map_pair(module, code->serial));
    if (id || listings->size_bytes + code->size_bytes > EMBEDDED_LIMIT_BYTES)
        return id;

    size_t known_count = listings->ids_by_content.count;
    id = id_map_intern(&listings->ids_by_content, content_key(subject));
    id_map_put(&listings->ids_by_code, id_map_pair(module, code->serial), id);
    if (id > known_count) {
        listings->size_bytes += code->size_bytes;
        store_batch_add(batch, TABLE_CODES,
                        &(struct code_row){.module = module,
                                           .start = code->start_vaddr,
                                           .offset = code->start_vaddr,
                                           .kind = CODE_INSTRUCTIONS,
                                           .bytes = {code->bytes, code->size_bytes}});
        jit_names_add_instructions(names, subject, id);
    }
    return id;
}
