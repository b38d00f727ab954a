#include "symbols/perf_map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t"

/* With or without 0x, and followed by a blank. */
static bool read_number(const char **at, uint64_t *out)
{
    char *end = NULL;
    if (!isxdigit((unsigned char)**at))
        return false;
    *out = strtoull(*at, &end, 16);
    *at = end + strspn(end, BLANKS);
    return *at > end;
}

static bool add_line(const char *line, uint64_t time_ns, struct jit_index *index)
{
    struct jit_code code = {.time_ns = time_ns, .is_undated = true};
    code.name = line + strspn(line, BLANKS);
    if (!read_number(&code.name, &code.start_vaddr) || !read_number(&code.name, &code.size_bytes))
        return false;
    if (*code.name)
        jit_index_add(index, &code);
    return true;
}

size_t perf_map_parse(struct bytes text, bool is_all, uint64_t time_ns, struct jit_index *index,
                      uint64_t *malformed_count)
{
    CLEANUP(text_release) struct text line = {0};
    size_t used_bytes = 0;
    while (used_bytes < text.size_bytes) {
        const uint8_t *start = text.data + used_bytes;
        const uint8_t *end = memchr(start, '\n', text.size_bytes - used_bytes);
        if (!end && (!is_all || used_bytes > 0))
            break;
        size_t length = end ? (size_t)(end - start) : text.size_bytes;
        used_bytes += length + (end != NULL);
        length -= length > 0 && start[length - 1] == '\r';
        text_set_length(&line, 0);
        text_append(&line, start, length);
        /* A process that is killed leaves its last line cut short, which is no fault. */
        if (length > 0 && !add_line(line.data, time_ns, index) && end)
            ++*malformed_count;
    }
    return used_bytes;
}
