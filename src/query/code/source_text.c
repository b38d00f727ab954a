/* source_text.c: see source_text.h. */
#include "query/code/source_text.h"

#include "base/user_text.h"
#include "base/vec.h"

struct source_text source_text_split(struct bytes file, struct arena *arena)
{
    CLEANUP(text_release) struct text decoded = {0};
    CLEANUP(vec_release) VEC(const char *) lines = {0};
    user_text_decode(file, &decoded);
    VEC_PUSH(&lines, "");
    char *rest = arena_copy_string(arena, text_string(&decoded));
    for (char *line; (line = user_text_next_line(&rest));)
        VEC_PUSH(&lines, line);
    return (struct source_text){arena_copy(arena, lines.items, lines.count * sizeof *lines.items),
                                lines.count - 1};
}
