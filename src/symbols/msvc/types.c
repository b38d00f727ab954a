/* types.c: reads the types in a decorated symbol. */
#include <inttypes.h>
#include <stdlib.h>

#include "symbols/msvc/parser.h"

enum {
    DEPTH_LIMIT = 100,
    RANK_LIMIT = 32,
};

static const struct {
    const char *code, *name;
} primitives[] = {
    {"C", "signed char"},
    {"D", "char"},
    {"E", "unsigned char"},
    {"F", "short"},
    {"G", "unsigned short"},
    {"H", "int"},
    {"I", "unsigned int"},
    {"J", "long"},
    {"K", "unsigned long"},
    {"M", "float"},
    {"N", "double"},
    {"O", "long double"},
    {"X", "void"},
    {"_J", "long long"},
    {"_K", "unsigned long long"},
    {"_L", "__int128"},
    {"_M", "unsigned __int128"},
    {"_N", "bool"},
    {"_P", "auto"},
    {"_Q", "char8_t"},
    {"_S", "char16_t"},
    {"_T", "decltype(auto)"},
    {"_U", "char32_t"},
    {"_W", "wchar_t"},
    {"$$T", "decltype(nullptr)"},
};

void msvc_descend(struct msvc_parser *parser)
{
    if (++parser->depth > DEPTH_LIMIT || parser->speller->is_exhausted)
        msvc_fail(parser);
}

/* A digit counts from 1. Other numbers are hexadecimal, with the digits A to P. */
const char *msvc_number(struct msvc_parser *parser)
{
    bool is_negative = msvc_take(parser, "?");
    uint64_t value = (uint64_t)msvc_take_one_of(parser, MSVC_DIGITS) + 1;
    if (!value) {
        for (int digit; (digit = msvc_take_one_of(parser, "ABCDEFGHIJKLMNOP")) >= 0;)
            value = value << 4 | (unsigned)digit;
        if (!msvc_take(parser, "@"))
            return msvc_fail(parser);
    }
    return arena_printf(&parser->speller->arena, "%s%" PRIu64, is_negative ? "-" : "", value);
}

/* For a pointer's width, __unaligned and __restrict. */
static void skip_pointer_marks(struct msvc_parser *parser)
{
    parser->at += strspn(parser->at, "EFI");
}

unsigned msvc_qualifiers(struct msvc_parser *parser, const char **class_out)
{
    skip_pointer_marks(parser);
    int index = msvc_take_one_of(parser, "ABCDQRST");
    if (index < 0)
        msvc_fail(parser);
    if (index >= 4)
        *class_out = msvc_class_name(parser);
    return (unsigned)index % 4;
}

static const char *parameter(struct msvc_parser *parser)
{
    struct msvc_memory *memory = &parser->memory;
    int earlier = msvc_take_one_of(parser, MSVC_DIGITS);
    if (earlier >= 0)
        return (unsigned)earlier < memory->parameter_count ? memory->parameters[earlier]
                                                           : msvc_fail(parser);
    const char *start = parser->at;
    const char *type = speller_whole(parser->speller, msvc_type(parser));
    if (!parser->failed && parser->at - start > 1 && memory->parameter_count < MSVC_MEMORY_COUNT)
        memory->parameters[memory->parameter_count++] = type;
    return type;
}

static const char *parameter_list(struct msvc_parser *parser)
{
    const char *list = "";
    if (msvc_take(parser, "X"))
        return list;
    while (!parser->failed && !msvc_take(parser, "@")) {
        if (msvc_take(parser, "Z"))
            return speller_list(parser->speller, list, "...");
        list = speller_list(parser->speller, list, parameter(parser));
    }
    return list;
}

static struct spelt_type qualified_type(struct msvc_parser *parser)
{
    const char *class = NULL;
    unsigned qualifiers = msvc_qualifiers(parser, &class);
    return speller_qualified(parser->speller, msvc_type(parser), qualifiers);
}

struct msvc_signature msvc_signature(struct msvc_parser *parser, bool has_this)
{
    const char *qualifiers = "", *reference = "", *class = NULL;
    if (has_this) {
        skip_pointer_marks(parser);
        reference = msvc_take(parser, "G") ? " &" : msvc_take(parser, "H") ? " &&" : "";
        qualifiers = speller_qualifiers(msvc_qualifiers(parser, &class));
    }
    if (msvc_take_one_of(parser, MSVC_LETTERS "w") < 0) /* The calling convention. */
        msvc_fail(parser);
    struct msvc_signature signature = {.result = speller_plain("")};
    if (!msvc_take(parser, "@"))
        signature.result = msvc_take(parser, "?") ? qualified_type(parser) : msvc_type(parser);
    const char *list = parameter_list(parser);
    signature.parameters = SPELL(parser->speller, "(", list, ")", qualifiers, reference);
    if (!msvc_take(parser, "Z") && !msvc_take(parser, "_E")) /* Whether it may throw. */
        msvc_fail(parser);
    return signature;
}

static struct spelt_type function_type(struct msvc_parser *parser, bool has_this)
{
    struct msvc_signature signature = msvc_signature(parser, has_this);
    return speller_suffixed(parser->speller, signature.result, signature.parameters);
}

static struct spelt_type pointer_type(struct msvc_parser *parser, const char *mark)
{
    const char *class = NULL;
    struct spelt_type target;
    skip_pointer_marks(parser);
    if (msvc_take(parser, "6")) {
        target = function_type(parser, false);
    } else if (msvc_take(parser, "8")) {
        class = msvc_class_name(parser);
        target = function_type(parser, true);
    } else {
        unsigned qualifiers = msvc_qualifiers(parser, &class);
        /* A pointer states its own qualifiers again. */
        bool is_pointer = *parser->at && strchr("PQRS", *parser->at);
        target = speller_qualified(parser->speller, msvc_type(parser), is_pointer ? 0 : qualifiers);
    }
    return speller_pointer(parser->speller, target, class, mark);
}

static struct spelt_type array_type(struct msvc_parser *parser)
{
    const char *bounds = "";
    unsigned long long rank = strtoull(msvc_number(parser), NULL, 10);
    if (rank > RANK_LIMIT)
        msvc_fail(parser);
    for (; rank && !parser->failed; rank--)
        bounds = SPELL(parser->speller, bounds, "[", msvc_number(parser), "]");
    return speller_suffixed(parser->speller, msvc_type(parser), bounds);
}

static struct spelt_type any_type(struct msvc_parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (*parser->at == primitives[i].code[0] && msvc_take(parser, primitives[i].code))
            return speller_plain(primitives[i].name);
    }
    int qualifiers = msvc_take_one_of(parser, "PQRS");
    if (qualifiers >= 0)
        return speller_qualified(parser->speller, pointer_type(parser, "*"), (unsigned)qualifiers);
    if (msvc_take_one_of(parser, "AB") >= 0)
        return pointer_type(parser, "&");
    if (msvc_take(parser, "$$Q") || msvc_take(parser, "$$R"))
        return pointer_type(parser, "&&");
    /* A union, struct, class, placeholder, enum or alias template. */
    if (msvc_take_one_of(parser, "TUV?") >= 0 || msvc_take(parser, "W4") ||
        msvc_take(parser, "$$Y"))
        return speller_plain(msvc_class_name(parser));
    if (msvc_take(parser, "Y") || msvc_take(parser, "$$BY"))
        return array_type(parser);
    if (msvc_take(parser, "$$C"))
        return qualified_type(parser);
    if (msvc_take(parser, "$$A6"))
        return function_type(parser, false);
    if (msvc_take(parser, "$$A8@@"))
        return function_type(parser, true);
    return speller_plain(msvc_fail(parser));
}

struct spelt_type msvc_type(struct msvc_parser *parser)
{
    msvc_descend(parser);
    struct spelt_type type = any_type(parser);
    parser->depth--;
    return type;
}
