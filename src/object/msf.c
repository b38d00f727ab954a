#include "object/msf.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/vec.h"

static const char MAGIC[32] = "Microsoft C/C++ MSF 7.00\r\n\x1a"
                              "DS";

enum {
    SMALLEST_BLOCK_BYTES = 512,
    LARGEST_BLOCK_BYTES = 65536,
    BLOCK_NUMBER_BYTES = 4,
    AGE_AT = 8, /* In the streams MSF_INFO and MSF_DEBUG alike. */
    GUID_AT = 12,
};

#define DELETED_STREAM UINT32_MAX

struct msf {
    struct arena arena;
    const char *path;
    struct os_mapping *mapping;
    struct bytes image;
    uint32_t block_bytes, block_count;
    VEC(struct msf_stream) streams;
    uint8_t id[PE_PDB_ID_BYTES];
};

struct error *msf_damaged(const struct msf *file)
{
    return error_new(ERROR_CORRUPT, "%s is truncated or corrupt; build or copy it again",
                     file->path);
}

/* Takes the stream's block numbers from `in`, which fails if they are not all in the file. */
static struct msf_stream take_stream(const struct msf *file, struct cursor *in, uint32_t size_bytes)
{
    uint64_t count = ((uint64_t)size_bytes + file->block_bytes - 1) / file->block_bytes;
    struct bytes blocks = cursor_bytes(in, count * BLOCK_NUMBER_BYTES);
    bool is_sound = count <= file->block_count;
    for (struct cursor numbers = cursor_over(blocks); cursor_left(&numbers) && is_sound;) {
        uint32_t number = cursor_u32(&numbers);
        is_sound = number && number < file->block_count;
    }
    if (!is_sound)
        cursor_fail(in);
    return in->failed ? (struct msf_stream){.file = file}
                      : (struct msf_stream){file, blocks, size_bytes};
}

/* The header lists the blocks that list the blocks of the directory. */
static struct cursor find_directory(struct msf *file, struct cursor *header)
{
    uint32_t size_bytes = cursor_u32(header);
    cursor_u32(header);
    uint64_t count = ((uint64_t)size_bytes + file->block_bytes - 1) / file->block_bytes;
    struct msf_stream list = take_stream(file, header, (uint32_t)count * BLOCK_NUMBER_BYTES);
    struct cursor numbers = msf_read(&list, 0, list.size_bytes, &file->arena);
    struct msf_stream directory = take_stream(file, &numbers, size_bytes);
    return msf_read(&directory, 0, size_bytes, &file->arena);
}

static bool read_directory(struct msf *file, struct cursor *header)
{
    file->block_bytes = cursor_u32(header);
    cursor_u32(header); /* Where the map of free blocks is. */
    file->block_count = cursor_u32(header);
    if (file->block_bytes < SMALLEST_BLOCK_BYTES || file->block_bytes > LARGEST_BLOCK_BYTES ||
        (uint64_t)file->block_count * file->block_bytes > file->image.size_bytes)
        return false;
    struct cursor in = find_directory(file, header);
    struct cursor sizes = cursor_over(cursor_bytes(&in, cursor_u32(&in) * sizeof(uint32_t)));
    while (cursor_left(&sizes) && !in.failed) {
        uint32_t size_bytes = cursor_u32(&sizes);
        VEC_PUSH(&file->streams,
                 take_stream(file, &in, size_bytes == DELETED_STREAM ? 0 : size_bytes));
    }
    return !in.failed;
}

/* Tools that edit a PDB raise the age in its info. The one in its debug stream stays the linker's.
 */
static bool read_id(struct msf *file)
{
    struct msf_stream info = msf_stream(file, MSF_INFO), debug = msf_stream(file, MSF_DEBUG);
    struct cursor guid = msf_read(&info, GUID_AT, PE_GUID_BYTES, &file->arena);
    struct cursor in = msf_read(&debug, AGE_AT, sizeof(uint32_t), &file->arena);
    uint32_t age = cursor_u32(&in);
    if (!age) {
        in = msf_read(&info, AGE_AT, sizeof(uint32_t), &file->arena);
        age = cursor_u32(&in);
    }
    if (guid.failed)
        return false;
    memcpy(file->id, guid.data, PE_GUID_BYTES);
    memcpy(file->id + PE_GUID_BYTES, &age, sizeof age);
    return true;
}

struct error *msf_open(const char *path, struct msf **out)
{
    CLEANUP(msf_cleanup) struct msf *file = MEMORY_NEW(struct msf);
    file->path = arena_copy_string(&file->arena, path);
    TRY(os_mapping_open(path, &file->mapping));
    file->image = os_mapping_bytes(file->mapping);
    struct cursor header = cursor_over(file->image);
    if (!bytes_equal(cursor_bytes(&header, sizeof MAGIC),
                     (struct bytes){(const uint8_t *)MAGIC, sizeof MAGIC}))
        return error_new(ERROR_CORRUPT,
                         "%s is not the PDB of native code, or is corrupt; build or copy it again",
                         path);
    if (!read_directory(file, &header) || !read_id(file))
        return msf_damaged(file);
    *out = TAKE(file);
    return NULL;
}

void msf_close(struct msf *file)
{
    if (!file)
        return;
    os_mapping_close(file->mapping);
    vec_release(&file->streams);
    arena_release(&file->arena);
    free(file);
}

const char *msf_path(const struct msf *file)
{
    return file->path;
}

const struct os_mapping *msf_mapping(const struct msf *file)
{
    return file->mapping;
}

struct bytes msf_id(const struct msf *file)
{
    return (struct bytes){file->id, sizeof file->id};
}

struct msf_stream msf_stream(const struct msf *file, uint32_t number)
{
    return number < file->streams.count ? file->streams.items[number]
                                        : (struct msf_stream){.file = file};
}

/* From a position in the stream to the end of its block. */
static struct bytes block_from(const struct msf_stream *stream, uint64_t offset_bytes)
{
    const struct msf *file = stream->file;
    struct cursor numbers = cursor_over(stream->blocks);
    cursor_seek(&numbers, offset_bytes / file->block_bytes * BLOCK_NUMBER_BYTES);
    /* Checked on opening, but the file may have been written to since. */
    uint64_t number = cursor_u32(&numbers) % file->block_count;
    uint64_t skipped_bytes = offset_bytes % file->block_bytes;
    return (struct bytes){file->image.data + number * file->block_bytes + skipped_bytes,
                          file->block_bytes - skipped_bytes};
}

struct cursor msf_read(const struct msf_stream *stream, uint64_t offset_bytes, uint64_t size_bytes,
                       struct arena *arena)
{
    if (offset_bytes > stream->size_bytes || size_bytes > stream->size_bytes - offset_bytes)
        return (struct cursor){.failed = true};
    if (!size_bytes)
        return (struct cursor){0};
    struct bytes run = block_from(stream, offset_bytes);
    while (run.size_bytes < size_bytes &&
           block_from(stream, offset_bytes + run.size_bytes).data == run.data + run.size_bytes)
        run.size_bytes += stream->file->block_bytes;
    if (run.size_bytes >= size_bytes)
        return cursor_over((struct bytes){run.data, size_bytes});

    uint8_t *copy = arena_alloc(arena, size_bytes, 1);
    for (uint64_t done_bytes = 0; done_bytes < size_bytes; done_bytes += run.size_bytes) {
        run = block_from(stream, offset_bytes + done_bytes);
        memcpy(copy + done_bytes, run.data, MIN(run.size_bytes, size_bytes - done_bytes));
    }
    return cursor_over((struct bytes){copy, size_bytes});
}
