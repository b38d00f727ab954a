#include "symbols/msvc/speller.h"

#include <string.h>

#include "base/text.h"

enum {
    BUDGET_BYTES = 1 << 20
};

#define DIGITS "0123456789"

void speller_release(struct speller *speller)
{
    arena_release(&speller->arena);
}

const char *speller_join(struct speller *speller, const char *const *texts)
{
    size_t length = 0;
    for (size_t i = 0; texts[i] && !speller->is_exhausted; i++)
        length += strlen(texts[i]);
    speller->used_bytes += length + sizeof(void *);
    speller->is_exhausted = speller->used_bytes > BUDGET_BYTES;
    if (speller->is_exhausted)
        return "";
    char *joined = arena_alloc(&speller->arena, length + 1, 1), *end = joined;
    for (size_t i = 0; texts[i]; end += length, i++) {
        length = strlen(texts[i]);
        memcpy(end, texts[i], length + 1);
    }
    return joined;
}

const char *speller_list(struct speller *speller, const char *list, const char *item)
{
    return SPELL(speller, list, *list && *item ? ", " : "", item);
}

const char *speller_qualifiers(unsigned qualifiers)
{
    static const char *const words[] = {"", " const", " volatile", " const volatile"};
    return words[qualifiers & (SPELLER_CONST | SPELLER_VOLATILE)];
}

struct spelt_type speller_plain(const char *name)
{
    return (struct spelt_type){name, ""};
}

struct spelt_type speller_qualified(struct speller *speller, struct spelt_type type,
                                    unsigned qualifiers)
{
    if (*speller_qualifiers(qualifiers))
        type.left = SPELL(speller, type.left, speller_qualifiers(qualifiers));
    return type;
}

/* Whether a parameter list or a bound follows the name directly. */
static bool has_bare_suffix(struct spelt_type type)
{
    return type.right[0] && type.right[0] != ')';
}

struct spelt_type speller_pointer(struct speller *speller, struct spelt_type target,
                                  const char *class, const char *mark)
{
    bool needs_brackets = has_bare_suffix(target);
    const char *gap = needs_brackets ? " (" : class ? " " : "";
    return (struct spelt_type){
        SPELL(speller, target.left, gap, class ? class : "", class ? "::" : "", mark),
        SPELL(speller, needs_brackets ? ")" : "", target.right[0] == '[' ? " " : "", target.right)};
}

struct spelt_type speller_suffixed(struct speller *speller, struct spelt_type inner,
                                   const char *suffix)
{
    return (struct spelt_type){inner.left, SPELL(speller, suffix, inner.right)};
}

const char *speller_whole(struct speller *speller, struct spelt_type type)
{
    return SPELL(speller, type.left, has_bare_suffix(type) ? " " : "", type.right);
}

/* The length of `before`, some of `middle`, and `after` at the start of the text; else 0. */
static size_t match_length(const char *text, const char *before, const char *middle,
                           const char *after)
{
    if (!text_starts_with(text, before))
        return 0;
    size_t length = strlen(before), middle_length = strspn(text + length, middle);
    length += middle_length;
    return middle_length && text_starts_with(text + length, after) ? length + strlen(after) : 0;
}

/* Takes what starts the text, if it is spelt otherwise here, and gives its length. */
static size_t respell(const char *at, struct text *out)
{
    size_t length = 0;
    if ((length = match_length(at, "`anonymous", " -", "namespace'"))) {
        text_append_string(out, "(anonymous namespace)");
    } else if ((length = match_length(at, "<lambda_", DIGITS "abcdef_", ">"))) {
        size_t number_length = length - strlen("<lambda_>");
        text_printf(out, "{lambda#%.*s}", (int)number_length, at + strlen("<lambda_"));
    } else if (at[0] == ',' && at[1] && at[1] != ' ' &&
               !text_ends_with(text_string(out), "operator")) {
        text_append_string(out, ", ");
        length = 1;
    } else if ((length = match_length(at, "::__l", DIGITS, "::"))) { /* A block in a function. */
        text_append_string(out, "::");
    } else if ((length = match_length(at, "'::`", DIGITS, "'::"))) { /* So is `f'::`2'::. */
        char *quote = out->length ? strrchr(out->data, '`') : NULL;
        if (quote) {
            memmove(quote, quote + 1, strlen(quote));
            text_set_length(out, out->length - 1);
        }
        text_append_string(out, "::");
    }
    return length;
}

const char *speller_name(struct speller *speller, const char *name)
{
    CLEANUP(text_release) struct text out = {0};
    for (const char *at = name; *at && !speller->is_exhausted;) {
        size_t length = strcspn(at, "`<,:'");
        if (length || !(length = respell(at, &out))) {
            length = MAX(length, 1U);
            text_append(&out, at, length);
        }
        at += length;
    }
    return SPELL(speller, text_string(&out));
}
