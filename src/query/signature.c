#include "query/signature.h"

#include <ctype.h>
#include <string.h>

#include "base/vec.h"

/* What lies between a pair of brackets. */
struct level {
    char opener;
    bool owes_const; /* One stood before the current type, and goes after it. */
};

struct speller {
    struct text *out;
    VEC(struct level) levels;
};

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Moves past the word and the blanks after it, if it is next. */
static bool take_word(const char **at, const char *word)
{
    size_t length = strlen(word);
    if (!text_starts_with(*at, word) || word_length(*at + length) > 0)
        return false;
    *at += length + strspn(*at + length, " ");
    return true;
}

static bool take_integer_type(const char **at, struct text *out)
{
    const char *start = *at;
    bool is_unsigned = false, is_short = false;
    size_t long_count = 0;
    for (;;) {
        if (take_word(at, "unsigned"))
            is_unsigned = true;
        else if (take_word(at, "short"))
            is_short = true;
        else if (take_word(at, "long"))
            long_count++;
        else if (!take_word(at, "int") && !take_word(at, "signed"))
            break;
    }
    if (*at != start)
        text_printf(out, "%s%s%zu", is_unsigned ? "#u" : "#i", is_short ? "s" : "", long_count);
    return *at != start;
}

static void drop_ending(struct text *out, const char *ending)
{
    if (text_ends_with(text_string(out), ending))
        text_set_length(out, out->length - strlen(ending));
}

static void add_sign(struct speller *speller, char sign)
{
    struct text *out = speller->out;
    struct level *level = &speller->levels.items[speller->levels.count - 1];
    if (level->owes_const && strchr("*&,)>[", sign)) {
        text_append_string(out, "#const");
        level->owes_const = false;
    }
    /* That a parameter itself is const is no part of a signature. */
    if (level->opener == '(' && strchr(",)", sign))
        drop_ending(out, "#const");
    if (sign == ')' && text_ends_with(text_string(out), "(void"))
        drop_ending(out, "void");
    text_append_char(out, sign);
    if (strchr("(<", sign))
        VEC_PUSH(&speller->levels, (struct level){.opener = sign});
    else if ((sign == ')' && level->opener == '(') || (sign == '>' && level->opener == '<'))
        speller->levels.count--;
}

static void add_const(struct speller *speller)
{
    struct text *out = speller->out;
    if (speller->levels.count > 1 && strchr("(<,", out->data[out->length - 1]))
        speller->levels.items[speller->levels.count - 1].owes_const = true;
    else
        text_append_string(out, "#const");
}

void signature_append_plain(struct text *out, const char *signature)
{
    struct speller speller = {.out = out};
    VEC_PUSH(&speller.levels, (struct level){0});
    for (const char *at = signature; *at;) {
        size_t length = word_length(at);
        if (*at == ' ') {
            at++;
        } else if (length == 0) {
            add_sign(&speller, *at++);
        } else if (take_word(&at, "const")) {
            add_const(&speller);
        } else if (!take_integer_type(&at, out)) {
            text_append(out, at, length);
            at += length;
        }
    }
    vec_release(&speller.levels);
}

bool signature_is_same(const char *a, const char *b)
{
    if (!strchr(a, '(') || !strchr(b, '('))
        return false;
    CLEANUP(text_release) struct text plain_a = {0};
    CLEANUP(text_release) struct text plain_b = {0};
    signature_append_plain(&plain_a, a);
    signature_append_plain(&plain_b, b);
    return strcmp(text_string(&plain_a), text_string(&plain_b)) == 0;
}
