#include "query/filter.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/utf8.h"
#include "query/signature.h"
#include "query/view.h"

enum filter_test {
    TEST_EQUAL,
    TEST_REGEX,
    TEST_ORDER,
};

enum {
    LESS = 1 << 0,
    SAME = 1 << 1,
    MORE = 1 << 2
};

enum {
    VERDICT_KEEP = 1,
    VERDICT_DROP
};

struct filter_operator {
    const char *sign;
    enum filter_test test;
    bool negates;
    unsigned orders; /* For TEST_ORDER: how the value may compare with the operand. */
};

/* Longer signs come first. */
static const struct filter_operator operators[] = {
    {"!=", TEST_EQUAL, true, 0},
    {"!~", TEST_REGEX, true, 0},
    {"<=", TEST_ORDER, false, LESS | SAME},
    {">=", TEST_ORDER, false, MORE | SAME},
    {"==", TEST_EQUAL, false, 0},
    {"=", TEST_EQUAL, false, 0},
    {"~", TEST_REGEX, false, 0},
    {"<", TEST_ORDER, false, LESS},
    {">", TEST_ORDER, false, MORE},
};

/* Decimal or 0x. Long doubles hold a 64-bit address exactly. NAN if the text is no number. */
static long double number_in(const char *text)
{
    if (!isdigit((unsigned char)text[strspn(text, "-.")]))
        return NAN;
    char *end = NULL;
    long double number = strtold(text, &end);
    return *end ? NAN : number;
}

static const char sign_characters[] = "!=~<>";

static size_t key_length(const char *typed)
{
    size_t length = strcspn(typed, sign_characters);
    while (length > 0 && typed[length - 1] == ' ')
        length--;
    return length;
}

const struct key *filter_key_of(const char *typed)
{
    return key_find(typed, key_length(typed));
}

static struct error *parse(const struct profile *profile, const struct query *query,
                           struct report *report, struct filter *filter)
{
    size_t length = key_length(filter->typed);
    const char *sign = filter->typed + strcspn(filter->typed, sign_characters);
    for (size_t i = 0; i < COUNT_OF(operators) && !filter->operation; i++) {
        if (text_starts_with(sign, operators[i].sign))
            filter->operation = &operators[i];
    }
    if (!filter->operation)
        return error_new(ERROR_USAGE, "write KEY=VALUE, KEY!=VALUE, KEY~REGEX, KEY<N or KEY>N, "
                                      "such as thread=main");
    filter->operand = sign + strlen(filter->operation->sign);
    if (length > 0 && sign[-1] == ' ') /* Spaces on both sides of the sign are only layout. */
        filter->operand += strspn(filter->operand, " ");
    filter->spelling = spelling_for(filter->operand);

    TRY(key_use_start(profile, query, arena_copy(&report->arena, filter->typed, length), report,
                      &filter->use));
    if (filter->operation->test == TEST_ORDER && isnan(number_in(filter->operand)))
        return error_new(ERROR_USAGE, "%s compares numbers, and '%s' is none",
                         filter->operation->sign, filter->operand);
    if (filter->operation->test == TEST_REGEX)
        TRY(os_regex_create(filter->operand, &filter->regex));
    return NULL;
}

struct error *filter_start(const struct profile *profile, const struct query *query,
                           const char *typed, struct report *report, struct filter *out)
{
    *out = (struct filter){.typed = typed};
    TRY_CONTEXT(parse(profile, query, report, out), "--filter '%.200s'", typed);
    return NULL;
}

void filter_release(struct filter *filter)
{
    key_use_release(&filter->use);
    os_regex_destroy(filter->regex);
    id_map_release(&filter->verdicts);
}

static bool passes(struct filter *filter, const char *text)
{
    if (filter->operation->test == TEST_REGEX)
        return os_regex_finds(filter->regex, text);
    long double value = number_in(text), operand = number_in(filter->operand);
    if (filter->operation->test == TEST_ORDER) {
        unsigned order =
            (value < operand) * LESS | (value == operand) * SAME | (value > operand) * MORE;
        return order & filter->operation->orders;
    }
    if (!filter->has_kept)
        spelling_consider(&filter->spelling, text);
    return value == operand || utf8_is_shown_as(text, filter->operand) ||
           (filter->use.key == &function_key && signature_is_same(text, filter->operand));
}

static void spellings_release(struct spellings *spellings)
{
    vec_release(&spellings->texts);
}

static bool judge(struct filter *filter, uint64_t raw)
{
    const struct key_use *use = &filter->use;
    CLEANUP(spellings_release)
    struct spellings spellings = {.is_for_equality = filter->operation->test == TEST_EQUAL};
    VEC_PUSH(&spellings.texts, key_use_text(use, use->key->show(use, raw)));
    if (use->key->spell)
        use->key->spell(use, raw, &spellings);
    VEC_EACH(text, &spellings.texts) {
        if (passes(filter, *text))
            return !filter->operation->negates;
    }
    return filter->operation->negates;
}

bool filter_keeps(struct filter *filter, uint64_t raw)
{
    uint32_t verdict = id_map_get(&filter->verdicts, raw);
    if (!verdict) {
        verdict = judge(filter, raw) ? VERDICT_KEEP : VERDICT_DROP;
        filter->has_kept |= verdict == VERDICT_KEEP;
        id_map_put(&filter->verdicts, raw, verdict);
    }
    return verdict == VERDICT_KEEP;
}

void filter_warn_if_unmatched(const struct filter *filter, const char *noun, struct report *report)
{
    if (filter->has_kept || filter->verdicts.count == 0)
        return;
    const struct key *key = filter->use.key;
    const char *meant = key->redirect ? key->redirect(&filter->use, filter->operand) : NULL;
    if (meant && !filter->operation->negates)
        report_warn(report, "No %s matches --filter '%s'; use --filter '%s'.", noun, filter->typed,
                    meant);
    else if (filter->spelling.nearest && !filter->operation->negates)
        report_warn(report, "No %s matches --filter '%s'; did you mean '%s'?", noun, filter->typed,
                    filter->spelling.nearest);
    else if (filter->use.query->view->lists_annotations)
        report_warn(report, "No %s matches --filter '%s'.", noun, filter->typed);
    else
        report_warn(report,
                    "No sample matches --filter '%s'; 'hotspur report hotspots --group-by %s' "
                    "lists the values.%s",
                    filter->typed, filter->use.name,
                    key == &function_key
                        ? " A filter tests the innermost frame, and --under the whole stack."
                        : "");
}
