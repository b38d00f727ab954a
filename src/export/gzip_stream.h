/* gzip_stream.h: compresses an export on its way out. */
#pragma once

#include "export/output.h"

struct gzip_stream;

struct error *gzip_stream_create(struct export_output *output, struct gzip_stream **out);
void gzip_stream_destroy(struct gzip_stream *stream);
DEFINE_CLEANUP(gzip_stream, gzip_stream_destroy)

/* As export_output_drain(). */
void gzip_stream_drain(struct gzip_stream *stream, struct text *buffer, bool is_last);
