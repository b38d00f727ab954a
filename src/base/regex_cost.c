#include "base/regex_cost.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    PATTERN_LIMIT_BYTES = 2000,
    EXPANDED_LIMIT_BYTES = 20000,
    KNOT_LIMIT = 8,
    GAP_LIMIT = 2000,
    /* With back-references the matcher backtracks, and can recurse without end. */
    REFERENCE_LIMIT = 2,
    GAP_LIMIT_WITH_REFERENCES = 4,
    /* What glibc allocates for each byte of the expanded pattern, and each pair of gaps. */
    NODE_BYTES = 512,
    GAP_PAIR_BYTES = 8,
};

/* Doubles, because counts multiply. */
struct cost {
    double size_bytes; /* With each counted repeat written out, as regcomp() does. */
    double gap_count;  /* Places that can be skipped. Their cost grows as a square. */
    /* Anchors, and repeats of what can be empty, along one way through. Theirs is exponential. */
    double knot_count;
    bool can_be_empty;
};

struct scan {
    const char *at;
    size_t depth;
    size_t reference_count;
    bool repeats_a_group; /* Or a back-reference. */
};

static struct cost scan_alternatives(struct scan *scan);

static const char *after_brackets(const char *at)
{
    at += *at == '^';
    at += *at == ']';
    while (*at && *at != ']') {
        bool is_class = *at == '[' && at[1] && strchr(":.=", at[1]);
        const char *end = is_class ? strstr(at + 2, (char[]){at[1], ']', '\0'}) : NULL;
        at = end ? end + 2 : at + 1;
    }
    return at + (*at == ']');
}

static struct cost scan_atom(struct scan *scan)
{
    char first = *scan->at++;
    bool is_anchor = first == '^' || first == '$';
    if (first == '(') {
        scan->depth++;
        struct cost inner = scan_alternatives(scan);
        scan->depth--;
        scan->at += *scan->at == ')';
        inner.size_bytes += strlen("()");
        inner.gap_count += inner.can_be_empty;
        return inner;
    }
    if (first == '[') {
        scan->at = after_brackets(scan->at);
    } else if (first == '\\' && *scan->at) {
        scan->reference_count += *scan->at >= '1' && *scan->at <= '9';
        is_anchor = strchr("bB<>`'", *scan->at++);
    }
    return (struct cost){1, 0, is_anchor, is_anchor};
}

static double scan_count(struct scan *scan)
{
    double count = 0;
    for (; isdigit((unsigned char)*scan->at); scan->at++)
        count = MIN(10 * count + (*scan->at - '0'), EXPANDED_LIMIT_BYTES + 1);
    return count;
}

static void scan_repeat(struct scan *scan, struct cost *cost)
{
    char sign = *scan->at++;
    double least = sign == '+', most = 1;
    bool loops = sign == '*' || sign == '+';
    if (sign == '{') {
        most = least = scan_count(scan);
        if (*scan->at == ',') {
            loops = *++scan->at == '}';
            most = scan_count(scan);
        }
        scan->at += *scan->at == '}';
    }
    double copies = MAX(loops ? least + 1 : most, 1);
    *cost = (struct cost){
        .size_bytes = cost->size_bytes * copies + 1,
        .gap_count = cost->gap_count * copies + MAX(copies - least, 0),
        .knot_count = cost->knot_count * (copies + loops) + (cost->can_be_empty ? copies : 0),
        .can_be_empty = cost->can_be_empty || least == 0,
    };
}

static struct cost scan_sequence(struct scan *scan)
{
    struct cost all = {.can_be_empty = true};
    while (*scan->at && *scan->at != '|' && !(*scan->at == ')' && scan->depth)) {
        bool is_group = *scan->at == '(';
        size_t reference_count = scan->reference_count;
        struct cost one = scan_atom(scan);
        while (*scan->at && strchr("*+?{", *scan->at)) {
            scan->repeats_a_group |= is_group || scan->reference_count > reference_count;
            scan_repeat(scan, &one);
        }
        all.size_bytes += one.size_bytes;
        all.gap_count += one.gap_count;
        all.knot_count += one.knot_count;
        all.can_be_empty &= one.can_be_empty;
    }
    return all;
}

static struct cost scan_alternatives(struct scan *scan)
{
    struct cost all = {0};
    double most_knots = 0;
    do {
        struct cost one = scan_sequence(scan);
        all.size_bytes += one.size_bytes + 1;
        all.gap_count += one.gap_count + one.can_be_empty;
        /* All ways that take no character are followed at once. So ^a$|^b$|... costs little. */
        all.knot_count += one.can_be_empty ? one.knot_count + all.can_be_empty : 0;
        most_knots = MAX(most_knots, one.can_be_empty ? 0 : one.knot_count);
        all.can_be_empty |= one.can_be_empty;
    } while (*scan->at == '|' && *scan->at++);
    all.knot_count += most_knots;
    return all;
}

struct error *regex_cost_check(const char *pattern, size_t *needed_bytes_out)
{
    if (strlen(pattern) > PATTERN_LIMIT_BYTES)
        return error_new(ERROR_USAGE,
                         "the regular expression is longer than %d bytes; use a simpler one",
                         PATTERN_LIMIT_BYTES);
    struct scan scan = {.at = pattern};
    struct cost cost = scan_alternatives(&scan);
    if (scan.reference_count && (scan.reference_count > REFERENCE_LIMIT || scan.repeats_a_group ||
                                 cost.gap_count > GAP_LIMIT_WITH_REFERENCES))
        return error_new(ERROR_USAGE, "the regular expression is too intricate for back-references "
                                      "such as \\1; repeat no group, and use fewer wildcards");
    if (cost.knot_count > KNOT_LIMIT)
        return error_new(ERROR_USAGE,
                         "the regular expression has over %d anchors, or repeats of what can be "
                         "empty, in a row; use a simpler one",
                         KNOT_LIMIT);
    double gap_count = cost.gap_count * (1 + cost.knot_count);
    if (!(cost.size_bytes <= EXPANDED_LIMIT_BYTES && gap_count <= GAP_LIMIT))
        return error_new(ERROR_USAGE, "the regular expression repeats too much; use lower counts");
    *needed_bytes_out =
        (size_t)(cost.size_bytes * NODE_BYTES + gap_count * gap_count * GAP_PAIR_BYTES);
    return NULL;
}
