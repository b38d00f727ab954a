#include "symbols/perf_map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/user_text.h"

/* With or without 0x, and followed by a blank. */
static bool read_number(char **at, uint64_t *out)
{
    char *end = NULL;
    if (!isxdigit((unsigned char)**at))
        return false;
    *out = strtoull(*at, &end, 16);
    *at = end + strspn(end, USER_TEXT_BLANKS);
    return *at > end;
}

static bool add_line(char *line, uint64_t time_ns, struct jit_index *index)
{
    struct jit_code code = {.time_ns = time_ns, .is_undated = true};
    line += strspn(line, USER_TEXT_BLANKS);
    if (!*line)
        return true;
    if (!read_number(&line, &code.start_vaddr) || !read_number(&line, &code.size_bytes))
        return false;
    code.name = user_text_trim(line);
    if (*code.name)
        jit_index_add(index, &code);
    return true;
}

size_t perf_map_parse(struct bytes text, bool is_all, uint64_t time_ns, struct jit_index *index,
                      uint64_t *malformed_count)
{
    size_t whole_bytes = user_text_whole_lines_bytes(text);
    if (whole_bytes || !is_all)
        text.size_bytes = whole_bytes;
    CLEANUP(text_release) struct text decoded = {0};
    user_text_decode(text, &decoded);
    for (char *rest = decoded.data, *line; (line = user_text_next_line(&rest));) {
        /* A process that is killed leaves its last line cut short, which is no fault. */
        if (!add_line(line, time_ns, index) && whole_bytes)
            ++*malformed_count;
    }
    return text.size_bytes;
}
