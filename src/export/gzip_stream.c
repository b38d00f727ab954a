#include "export/gzip_stream.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/units.h"

enum {
    WITH_GZIP_HEADER = 16, /* Added to the window's bits. */
    MEMORY_LEVEL = 8,      /* zlib's default. */
    STEP_BYTES = 64 * KIB,
};

struct gzip_stream {
    z_stream zlib;
    struct export_output *output;
    Bytef packed[STEP_BYTES];
};

struct error *gzip_stream_create(struct export_output *output, struct gzip_stream **out)
{
    CLEANUP(gzip_stream_cleanup) struct gzip_stream *stream = MEMORY_NEW(struct gzip_stream);
    stream->output = output;
    int status = deflateInit2(&stream->zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
                              MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (status == Z_MEM_ERROR)
        memory_run_out();
    if (status != Z_OK)
        return error_new(ERROR_FAILED, "zlib cannot start: %s", zError(status));
    *out = TAKE(stream);
    return NULL;
}

void gzip_stream_destroy(struct gzip_stream *stream)
{
    if (stream)
        deflateEnd(&stream->zlib);
    free(stream);
}

void gzip_stream_drain(struct gzip_stream *stream, struct text *buffer, bool is_last)
{
    if (!is_last && buffer->length < STEP_BYTES)
        return;
    z_stream *zlib = &stream->zlib;
    zlib->next_in = (Bytef *)buffer->data;
    zlib->avail_in = (uInt)buffer->length;
    do {
        zlib->next_out = stream->packed;
        zlib->avail_out = STEP_BYTES;
        deflate(zlib, is_last ? Z_FINISH : Z_NO_FLUSH);
        export_output_write(stream->output, stream->packed, STEP_BYTES - zlib->avail_out);
    } while (zlib->avail_out == 0);
    text_set_length(buffer, 0);
}
