#include "store/block.h"

#include <inttypes.h>
#include <libdeflate.h>

/* The first byte and the line ends show whether a transfer treated the file as text. */
static const char file_magic[8] = "\x89HSP\r\n\x1a\n";
static const char block_magic[4] = "HSPB";

uint32_t block_checksum(struct bytes bytes)
{
    return libdeflate_crc32(0, bytes.data, bytes.size_bytes);
}

static void append_checksum(struct text *out, size_t start)
{
    uint32_t checksum =
        block_checksum((struct bytes){(uint8_t *)out->data + start, out->length - start});
    text_append(out, &checksum, sizeof checksum);
}

static bool ends_with_own_checksum(struct bytes header)
{
    struct cursor in = cursor_over(header);
    struct bytes covered = cursor_bytes(&in, header.size_bytes - sizeof(uint32_t));
    return cursor_u32(&in) == block_checksum(covered) && !in.failed;
}

void block_write_file_header(uint32_t version, struct text *out)
{
    size_t start = out->length;
    text_append(out, file_magic, sizeof file_magic);
    text_append(out, &version, sizeof version);
    append_checksum(out, start);
}

struct error *block_read_file_header(struct bytes file, uint32_t *version_out)
{
    if (file.size_bytes == 0)
        return error_new(ERROR_CORRUPT, "the file is empty, not a hotspur result; "
                                        "make one with 'hotspur record'");
    if (memcmp(file.data, file_magic, MIN(file.size_bytes, sizeof file_magic)) != 0)
        return error_new(ERROR_CORRUPT, "not a hotspur result; make one with 'hotspur record'");

    struct cursor in = cursor_over(file);
    cursor_bytes(&in, sizeof file_magic);
    uint32_t version = *version_out = cursor_u32(&in);
    in = cursor_over(file);
    bool is_sound = ends_with_own_checksum(cursor_bytes(&in, FILE_HEADER_BYTES));
    if (version > STORE_FORMAT_VERSION)
        return error_new(is_sound ? ERROR_VERSION : ERROR_CORRUPT,
                         "%sformat %" PRIu32 " is newer than this hotspur reads (%d); %supgrade "
                         "hotspur",
                         is_sound ? "" : "the header is damaged, or ", version,
                         STORE_FORMAT_VERSION, is_sound ? "" : "copy the file again, or ");
    if (!is_sound)
        return error_new(ERROR_CORRUPT, "the header is cut short or damaged; "
                                        "check that the file was copied whole");
    return NULL;
}

void block_write_header(const struct store_block *block, struct text *out)
{
    size_t start = out->length;
    uint32_t narrow[] = {block->payload_bytes, block->payload_checksum, block->row_count};
    uint64_t wide[] = {block->first_ns, block->last_ns, block->total_weight};
    text_append(out, block_magic, sizeof block_magic);
    text_append(out, narrow, sizeof narrow);
    text_append(out, wide, sizeof wide);
    text_append(out, block->name, sizeof block->name);
    append_checksum(out, start);
}

bool block_read_header(struct cursor *in, struct store_block *out)
{
    struct bytes header = cursor_bytes(in, BLOCK_HEADER_BYTES);
    if (!header.data || memcmp(header.data, block_magic, sizeof block_magic) != 0 ||
        !ends_with_own_checksum(header))
        return false;
    struct cursor fields = cursor_over(header);
    cursor_bytes(&fields, sizeof block_magic);
    out->payload_bytes = cursor_u32(&fields);
    out->payload_checksum = cursor_u32(&fields);
    out->row_count = cursor_u32(&fields);
    out->first_ns = cursor_u64(&fields);
    out->last_ns = cursor_u64(&fields);
    out->total_weight = cursor_u64(&fields);
    memcpy(out->name, header.data + fields.pos_bytes, sizeof out->name);
    return out->name[sizeof out->name - 1] == '\0' && out->row_count <= BLOCK_ROW_LIMIT;
}

bool block_payload(struct bytes file, const struct store_block *block, struct bytes *out)
{
    struct cursor in = cursor_over(file);
    cursor_seek(&in, block->file_offset);
    cursor_bytes(&in, BLOCK_HEADER_BYTES);
    *out = cursor_bytes(&in, block->payload_bytes);
    return !in.failed && block_checksum(*out) == block->payload_checksum;
}

void block_write(struct store_block *block, const char *name, const struct text *payload,
                 struct text *out)
{
    snprintf(block->name, sizeof block->name, "%s", name);
    block->payload_bytes = (uint32_t)payload->length;
    block->payload_checksum =
        block_checksum((struct bytes){(uint8_t *)payload->data, payload->length});
    block_write_header(block, out);
    text_append(out, payload->data, payload->length);
}
