#include "capture/counters/syntax.h"

#include <string.h>

#include "base/text.h"

#define EVENT_MODIFIERS "ukpP"
#define GROUP_MODIFIERS EVENT_MODIFIERS "S"

static bool consists_of(const char *text, const char *letters)
{
    return text[strspn(text, letters)] == '\0';
}

/* P asks for the highest precision, which every event gets. */
static struct error *add_modifiers(const char *text, const char *allowed,
                                   struct event_modifiers *out)
{
    text += *text == ':';
    if (!consists_of(text, allowed))
        return error_new(ERROR_USAGE,
                         "'%s' is no modifier; there are u (user code), k (kernel), p to ppp "
                         "(the least precision), and S after a group",
                         text);
    uint32_t precision = 0;
    for (const char *at = text; *at; at++)
        precision += *at == 'p';
    if (precision > COUNTER_HIGHEST_PRECISION)
        return error_new(ERROR_USAGE, "the highest precision is ppp");
    out->least_precision = MAX(out->least_precision, precision);
    out->wants_user |= strchr(text, 'u') != NULL;
    out->wants_kernel |= strchr(text, 'k') != NULL;
    out->reads_group |= strchr(text, 'S') != NULL;
    return NULL;
}

const struct event_term *event_syntax_terms(const char *text, struct arena *arena)
{
    struct event_term *terms = ARENA_ARRAY(arena, struct event_term, strlen(text) + 1);
    for (size_t count = 0; *text; text += *text == ',') {
        size_t length = strcspn(text, ",");
        char *field = arena_copy(arena, text, length), *sign = strchr(field, '=');
        if (sign)
            *sign = '\0';
        if (length)
            terms[count++] = (struct event_term){field, sign ? sign + 1 : NULL};
        text += length;
    }
    return terms;
}

static struct error *read_event(const char *text, struct arena *arena, struct typed_event *out)
{
    char *head = arena_copy_string(arena, text), *terms = strchr(head, '/');
    *out = (struct typed_event){.text = text, .head = head};
    if (terms) {
        *terms++ = '\0';
        char *end = strchr(terms, '/');
        if (!end)
            return error_new(ERROR_USAGE, "a slash must end the terms, as in cpu/event=0x3c/");
        *end++ = '\0';
        TRY(add_modifiers(end, EVENT_MODIFIERS, &out->modifiers));
    }
    out->terms = event_syntax_terms(terms ? terms : "", arena);
    /* libpfm4 puts colons inside names too. */
    char *colon = strrchr(head, ':');
    if (colon && consists_of(colon + 1, EVENT_MODIFIERS)) {
        TRY(add_modifiers(colon, EVENT_MODIFIERS, &out->modifiers));
        *colon = '\0';
    }
    return *head ? NULL : error_new(ERROR_USAGE, "an event's name is missing");
}

/* Up to the comma or brace that ends it. */
static const char *take_item(const char **at, struct arena *arena)
{
    const char *start = *at + strspn(*at, " ");
    bool is_in_terms = false;
    for (*at = start; **at && (is_in_terms || !strchr(",{}", **at)); ++*at)
        is_in_terms ^= **at == '/';
    size_t length = (size_t)(*at - start);
    while (length > 0 && start[length - 1] == ' ')
        length--;
    return arena_copy(arena, start, length);
}

static struct error *take_event(const char **at, struct arena *arena, struct typed_events *out)
{
    if (out->list.count == COUNTER_LIMIT)
        return error_new(ERROR_USAGE, "at most %d events can be recorded at once", COUNTER_LIMIT);
    return read_event(take_item(at, arena), arena, VEC_PUSH(&out->list, (struct typed_event){0}));
}

static struct error *take_group(const char **at, struct arena *arena, struct typed_events *out)
{
    size_t first = out->list.count;
    do {
        if (*++*at != '{')
            TRY(take_event(at, arena, out));
    } while (**at == ',');
    if (**at != '}')
        return error_new(ERROR_USAGE, "a group must end with '}', and cannot hold another");
    ++*at;
    const char *modifiers = take_item(at, arena);
    for (size_t i = first; i < out->list.count; i++) {
        out->list.items[i].follows = i > first;
        TRY(add_modifiers(modifiers, GROUP_MODIFIERS, &out->list.items[i].modifiers));
    }
    return NULL;
}

struct error *event_syntax_read(const char *list, struct arena *arena, struct typed_events *out)
{
    for (const char *at = list;; at++) {
        at += strspn(at, " ");
        TRY(*at == '{' ? take_group(&at, arena, out) : take_event(&at, arena, out));
        if (!*at)
            return NULL;
        if (*at != ',')
            return error_new(ERROR_USAGE, "'%c' is out of place; write a group as {a,b}", *at);
    }
}
