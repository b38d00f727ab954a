/* embedded_symbols_linux.c: unpacks .gnu_debugdata. */
#include "object/debug_search.h"

#include <lzma.h>

#include "base/memory.h"
#include "base/units.h"

enum {
    EMBEDDED_SYMBOLS_LIMIT_BYTES = 256 * MIB,
    EMBEDDED_SYMBOLS_STEP_BYTES = 256 * KIB,
};

struct error *debug_search_embedded_symbols(const struct object_file *object,
                                            struct object_file **out)
{
    *out = NULL;
    const struct object_section *section = object_file_section(object, ".gnu_debugdata");
    if (!section)
        return NULL;
    CLEANUP(text_release) struct text image = {0};
    CLEANUP(lzma_end) lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, EMBEDDED_SYMBOLS_LIMIT_BYTES, 0);
    stream.next_in = section->stored.data;
    stream.avail_in = section->stored.size_bytes;
    while (status == LZMA_OK && image.length < EMBEDDED_SYMBOLS_LIMIT_BYTES) {
        stream.next_out = (uint8_t *)text_reserve(&image, EMBEDDED_SYMBOLS_STEP_BYTES);
        stream.avail_out = EMBEDDED_SYMBOLS_STEP_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        text_set_length(&image, stream.total_out);
        TRY(object_file_check_growth(object, section, image.length));
    }
    if (status == LZMA_MEM_ERROR)
        memory_run_out();
    if (status != LZMA_STREAM_END)
        return object_file_section_damaged(object, section->name);
    struct bytes bytes = {(const uint8_t *)image.data, image.length};
    return object_file_open_image(object_file_name(object), bytes, out);
}
