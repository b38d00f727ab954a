/* event_list_target.c: the list of events that `record -e` takes. */
#include "base/memory.h"
#include "capture/counters/syntax.h"
#include "fuzz.h"

static void run(struct bytes input)
{
    CLEANUP(memory_cleanup) char *list = fuzz_string(input);
    CLEANUP(arena_release) struct arena arena = {0};
    struct typed_events events = {0};
    fuzz_accepts(event_syntax_read(list, &arena, &events));
    VEC_EACH(event, &events.list) {
        fuzz_read_string(event->text);
        fuzz_read_string(event->head);
        for (const struct event_term *term = event->terms; term && term->field; term++)
            fuzz_read_string(term->value);
    }
    vec_release(&events.list);
    fuzz_read_string(event_syntax_terms(list, &arena)->field);
}

const struct fuzz_target event_list_target = {"event_list", run, NULL};
