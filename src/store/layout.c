#include "store/layout.h"

#include <inttypes.h>
#include <zstd.h>

#include "base/memory.h"
#include "store/column_reader.h"

enum {
    COPIED_LIMIT_BYTES = 1024
};

void layout_write_index(const struct text *entries, uint64_t file_offset, struct text *out)
{
    size_t room_bytes = ZSTD_compressBound(entries->length);
    size_t size_bytes =
        ZSTD_compress(text_reserve(out, room_bytes), room_bytes, entries->data, entries->length, 1);
    if (!ZSTD_isError(size_bytes))
        text_set_length(out, out->length + size_bytes);
    text_append(out, &file_offset, sizeof file_offset);
}

/* Takes headers from `in` for as long as they are sound, and gives the end of the last block.
 * In the file a payload follows each header; in the index the next header does. */
static uint64_t add_blocks(struct store_layout *layout, struct cursor in, bool has_payloads)
{
    struct store_block block = {.file_offset = FILE_HEADER_BYTES};
    while (block_read_header(&in, &block) && block_end(&block) <= layout->file.size_bytes) {
        block.table = schema_find_table(block.name);
        VEC_PUSH(&layout->blocks, block);
        block.file_offset = block_end(&block);
        if (has_payloads) {
            page_trail_note(layout->trail, block.file_offset);
            cursor_seek(&in, block.file_offset);
        }
    }
    return block.file_offset;
}

static bool read_index(struct store_layout *layout)
{
    struct cursor in = cursor_over(layout->file);
    cursor_seek(&in, in.size_bytes - sizeof(uint64_t));
    struct store_block index = {.file_offset = cursor_u64(&in)};
    cursor_seek(&in, index.file_offset);
    struct bytes payload;
    if (!block_read_header(&in, &index) || !block_is(&index, BLOCK_INDEX) ||
        block_end(&index) != in.size_bytes || !block_payload(layout->file, &index, &payload) ||
        payload.size_bytes < sizeof(uint64_t))
        return false;

    size_t packed_bytes = payload.size_bytes - sizeof(uint64_t);
    uint64_t size_bytes = ZSTD_getFrameContentSize(payload.data, packed_bytes);
    if (size_bytes > layout->file.size_bytes)
        return false;
    CLEANUP(memory_cleanup) uint8_t *entries = memory_alloc(size_bytes, 1);
    return ZSTD_decompress(entries, size_bytes, payload.data, packed_bytes) == size_bytes &&
           add_blocks(layout, cursor_over((struct bytes){entries, size_bytes}), false) ==
               index.file_offset;
}

static void walk_file(struct store_layout *layout)
{
    struct cursor in = cursor_over(layout->file);
    cursor_seek(&in, FILE_HEADER_BYTES);
    layout->blocks.count = 0;
    layout->damage_offset = add_blocks(layout, in, true);

    struct store_block next;
    cursor_seek(&in, layout->damage_offset);
    bool is_cut = cursor_left(&in) < BLOCK_HEADER_BYTES || block_read_header(&in, &next);
    layout->condition = is_cut ? STORE_UNFINISHED : STORE_DAMAGED;
}

/* False if it is damaged. Each commit has a few small dictionaries, far from those of the next.
 * To map their pages would take most of the time that a long result needs to open. */
static bool take_dictionary(struct store_layout *layout, struct store_block *block)
{
    size_t start = block->file_offset + BLOCK_HEADER_BYTES;
    if (layout->trail && block->payload_bytes <= COPIED_LIMIT_BYTES) {
        uint8_t *copy = arena_alloc(&layout->payloads, block->payload_bytes, 1);
        os_mapping_copy(layout->trail->mapping, start, block->payload_bytes, copy);
        block->payload = copy;
    } else {
        page_trail_note(layout->trail, block->file_offset);
        block->payload = layout->file.data + start;
    }
    return block_checksum((struct bytes){block->payload, block->payload_bytes}) ==
           block->payload_checksum;
}

void layout_find(struct bytes file, struct page_trail *trail, struct store_layout *out)
{
    *out = (struct store_layout){file, trail, .committed_bytes = FILE_HEADER_BYTES};
    if (!read_index(out))
        walk_file(out);

    size_t committed_count = 0;
    uint64_t text_bytes = 0;
    for (size_t i = 0; i < out->blocks.count; i++) {
        struct store_block *block = &out->blocks.items[i];
        if (schema_is_dictionary(block->table)
                ? !take_dictionary(out, block)
                : block_is(block, BLOCK_INDEX) && !block_payload(file, block, &(struct bytes){0})) {
            out->condition = STORE_DAMAGED;
            out->damage_offset = block->file_offset;
            break;
        }
        if (block->payload)
            text_bytes +=
                column_reader_text_bytes((struct bytes){block->payload, block->payload_bytes});
        if (block_is(block, BLOCK_COMMIT)) {
            out->text_bytes = text_bytes;
            committed_count = i + 1;
            out->committed_bytes = block_end(block);
        }
    }
    out->blocks.count = committed_count;
}

void layout_release(struct store_layout *layout)
{
    vec_release(&layout->blocks);
    arena_release(&layout->payloads);
}

struct error *layout_verify(const struct store_layout *layout)
{
    VEC_EACH(block, &layout->blocks) {
        page_trail_note(layout->trail, block->file_offset);
        struct cursor in = cursor_over(layout->file);
        cursor_seek(&in, block->file_offset);
        struct store_block header;
        struct bytes payload;
        if (!block_read_header(&in, &header) || !block_payload(layout->file, block, &payload))
            return error_new(ERROR_CORRUPT,
                             "the checksum of the block at byte %" PRIu64 " is wrong; "
                             "copy the file again, or record again",
                             block->file_offset);
    }
    return NULL;
}
