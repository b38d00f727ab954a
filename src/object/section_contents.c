/* section_contents.c: undoes the three kinds of section compression. */
#include "object/object_file.h"

#include <elf.h>
#include <libdeflate.h>
#include <zstd.h>

#include "base/cursor.h"
#include "base/memory.h"

enum {
    COMPRESSION_ZLIB = 1,
    COMPRESSION_ZSTD = 2,
    /* Deflate cannot pass this, and debug info under zstd comes nowhere near it. */
    RATIO_LIMIT = 1100,
};

static bool expand(uint32_t method, struct bytes packed, void *out, size_t size_bytes)
{
    if (method == COMPRESSION_ZSTD) {
        ZSTD_DCtx *unpacker = memory_require(ZSTD_createDCtx());
        size_t unpacked_bytes =
            ZSTD_decompressDCtx(unpacker, out, size_bytes, packed.data, packed.size_bytes);
        ZSTD_freeDCtx(unpacker);
        return unpacked_bytes == size_bytes;
    }
    /* Inflating is most of what a system library's lines cost, and zlib takes twice as long. */
    struct libdeflate_decompressor *inflater = memory_require(libdeflate_alloc_decompressor());
    bool is_whole = libdeflate_zlib_decompress(inflater, packed.data, packed.size_bytes, out,
                                               size_bytes, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole;
}

bool object_section_is_compressed(const struct object_section *section)
{
    return (section->flags & SHF_COMPRESSED) || text_starts_with(section->name, ".zdebug");
}

struct error *object_file_section_damaged(const struct object_file *object, const char *name)
{
    return error_new(ERROR_CORRUPT, "%s: the section %s is damaged; build or copy it again",
                     object_file_name(object), name);
}

struct error *object_file_check_growth(const struct object_file *object,
                                       const struct object_section *section, uint64_t size_bytes)
{
    if (size_bytes / RATIO_LIMIT <= section->stored.size_bytes)
        return NULL;
    return error_new(ERROR_CORRUPT,
                     "%s: the section %s is damaged, or unpacks to over %d times its size; build "
                     "it again, without compression",
                     object_file_name(object), section->name, RATIO_LIMIT);
}

struct error *object_file_section_contents(const struct object_file *object,
                                           const struct object_section *section,
                                           struct text *storage, struct bytes *out)
{
    struct cursor in = cursor_over(section->stored);
    uint32_t method = COMPRESSION_ZLIB;
    uint64_t size_bytes = 0;
    if (section->flags & SHF_COMPRESSED) {
        size_t word_bytes = object_file_is_32_bit(object) ? 4 : 8;
        method = (uint32_t)cursor_uint(&in, word_bytes);
        size_bytes = cursor_uint(&in, word_bytes);
        cursor_bytes(&in, word_bytes);
    } else if (object_section_is_compressed(section)) {
        cursor_bytes(&in, strlen("ZLIB"));
        size_bytes = __builtin_bswap64(cursor_u64(&in));
    } else {
        *out = section->stored;
        return NULL;
    }

    if (method != COMPRESSION_ZLIB && method != COMPRESSION_ZSTD)
        return error_new(ERROR_UNSUPPORTED,
                         "%s: %s is compressed by the unknown method %u; use zlib or zstd",
                         object_file_name(object), section->name, method);
    struct bytes packed = cursor_bytes(&in, cursor_left(&in));
    text_set_length(storage, 0);
    TRY(object_file_check_growth(object, section, size_bytes));
    if (in.failed || !expand(method, packed, text_reserve(storage, size_bytes), size_bytes))
        return object_file_section_damaged(object, section->name);
    text_set_length(storage, size_bytes);
    *out = (struct bytes){(const uint8_t *)storage->data, size_bytes};
    return NULL;
}
