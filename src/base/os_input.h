/* os_input.h: a pipe, or any other file, that is read from front to back. Threads: no locking. */
#pragma once

#include "base/os_file.h"

struct os_input;

/* "-" is standard input, which must not be a terminal. */
struct error *os_input_open(const char *path, struct os_input **out);
void os_input_close(struct os_input *input);
DEFINE_CLEANUP(os_input, os_input_close)

/* As it was when opened. */
const struct os_file_info *os_input_info(const struct os_input *input);
/* Reads at least one byte, or none at the end. */
struct error *os_input_read(struct os_input *input, void *out, size_t size_bytes,
                            size_t *count_out);
