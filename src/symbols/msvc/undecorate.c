/* undecorate.c: reads the names in a decorated symbol. They come innermost first. */
#include "symbols/msvc/undecorate.h"

#include "base/text.h"
#include "symbols/msvc/parser.h"

/* Each list is indexed by a digit or a capital, which follows "?", "?_" or "?__". */
#define SPECIAL_CODES MSVC_DIGITS MSVC_LETTERS
static const char *const special_names[3][sizeof SPECIAL_CODES] = {
    {NULL, NULL, " new", " delete", "=", ">>", "<<", "!",   "==", "!=", "[]", NULL,
     "->", "*",  "++",   "--",      "-", "+",  "&",  "->*", "/",  "%",  "<",  "<=",
     ">",  ">=", ",",    "()",      "~", "^",  "|",  "&&",  "||", "*=", "+=", "-="},
    {"/=",
     "%=",
     ">>=",
     "<<=",
     "&=",
     "|=",
     "^=",
     "`vftable'",
     "`vbtable'",
     "`vcall'",
     "`typeof'",
     "`local static guard'",
     NULL,
     "`vbase destructor'",
     "`vector deleting destructor'",
     "`default constructor closure'",
     "`scalar deleting destructor'",
     "`vector constructor iterator'",
     "`vector destructor iterator'",
     "`vector vbase constructor iterator'",
     "`virtual displacement map'",
     "`eh vector constructor iterator'",
     "`eh vector destructor iterator'",
     "`eh vector vbase constructor iterator'",
     "`copy constructor closure'",
     NULL,
     NULL,
     NULL,
     "`local vftable'",
     "`local vftable constructor closure'",
     " new[]",
     " delete[]",
     NULL,
     "`placement delete closure'",
     "`placement delete[] closure'"},
    {[16] = "`vector copy constructor iterator'",
     "`vector vbase copy constructor iterator'",
     NULL,
     "`local static thread guard'",
     NULL,
     " co_await",
     "<=>"},
};

/* These take their name from elsewhere in the symbol. */
enum name_kind {
    NAME_PLAIN,
    NAME_CONSTRUCTOR,
    NAME_DESTRUCTOR,
    NAME_CONVERSION,
};

struct name {
    enum name_kind kind;
    const char *text, *arguments;
};

struct symbol {
    const char *name, *parameters;
    bool has_name; /* Even if the parser failed after it. */
};

static struct symbol read_symbol(struct msvc_parser *parser);

static const char *remember(struct msvc_parser *parser, const char *key, const char *shown)
{
    struct msvc_memory *memory = &parser->memory;
    for (unsigned i = 0; i < memory->name_count; i++) {
        if (strcmp(memory->names[i].key, key) == 0)
            return shown;
    }
    if (memory->name_count < MSVC_MEMORY_COUNT) {
        memory->names[memory->name_count].key = key;
        memory->names[memory->name_count++].shown = shown;
    }
    return shown;
}

static const char *identifier(struct msvc_parser *parser)
{
    size_t length = strcspn(parser->at, "@");
    if (!length || !parser->at[length])
        return msvc_fail(parser);
    const char *text = arena_copy(&parser->speller->arena, parser->at, length);
    parser->at += length + 1;
    return text;
}

static const char *simple_name(struct msvc_parser *parser)
{
    int earlier = msvc_take_one_of(parser, MSVC_DIGITS);
    if (earlier >= 0)
        return (unsigned)earlier < parser->memory.name_count ? parser->memory.names[earlier].shown
                                                             : msvc_fail(parser);
    const char *text = identifier(parser);
    return remember(parser, text, speller_name(parser->speller, text));
}

static struct name special_name(struct msvc_parser *parser)
{
    int kind = msvc_take_one_of(parser, "01B");
    if (kind >= 0)
        return (struct name){NAME_CONSTRUCTOR + kind, "", ""};
    if (msvc_take(parser, "__K"))
        return (struct name){NAME_PLAIN,
                             SPELL(parser->speller, "operator\"\" ", identifier(parser)), ""};
    int list = msvc_take(parser, "__") ? 2 : msvc_take(parser, "_");
    int code = msvc_take_one_of(parser, SPECIAL_CODES);
    const char *text = code < 0 ? NULL : special_names[list][code];
    text = text ? text : msvc_fail(parser);
    return (struct name){NAME_PLAIN, SPELL(parser->speller, *text == '`' ? "" : "operator", text),
                         ""};
}

/* What follows the "$" of an argument that is no type. */
static const char *value_argument(struct msvc_parser *parser)
{
    if (msvc_take(parser, "M")) /* Its type was deduced. */
        msvc_type(parser);
    if (msvc_take(parser, "0"))
        return msvc_number(parser);
    if (msvc_take(parser, "E"))
        return read_symbol(parser).name;
    /* Pointers, of which those to members have up to three offsets. */
    int count = msvc_take_one_of(parser, "1HIJ");
    const char *name = NULL, *offsets = "";
    if (count >= 0 && *parser->at == '?')
        name = SPELL(parser->speller, "&", read_symbol(parser).name);
    if (count < 0 && (count = msvc_take_one_of(parser, "FG") + 2) < 2)
        return msvc_fail(parser);
    while (count--)
        offsets = speller_list(parser->speller, offsets, msvc_number(parser));
    return name ? name : SPELL(parser->speller, "{", offsets, "}");
}

static const char *template_argument(struct msvc_parser *parser)
{
    static const char *const pack_marks[] = {"$S", "$$V", "$$$V", "$$Z"};
    for (size_t i = 0; i < COUNT_OF(pack_marks); i++) {
        if (msvc_take(parser, pack_marks[i]))
            return "";
    }
    if (!text_starts_with(parser->at, "$$") && msvc_take(parser, "$"))
        return value_argument(parser);
    return speller_whole(parser->speller, msvc_type(parser));
}

static struct name untemplated_name(struct msvc_parser *parser)
{
    return msvc_take(parser, "?") ? special_name(parser)
                                  : (struct name){NAME_PLAIN, simple_name(parser), ""};
}

static struct name template_name(struct msvc_parser *parser)
{
    msvc_descend(parser);
    struct msvc_memory outer = parser->memory;
    parser->memory = (struct msvc_memory){0};
    struct name name = untemplated_name(parser);
    const char *list = "";
    while (!parser->failed && !msvc_take(parser, "@"))
        list = speller_list(parser->speller, list, template_argument(parser));
    name.arguments = SPELL(parser->speller, text_ends_with(name.text, "<") ? " <" : "<", list,
                           text_ends_with(list, ">") ? " >" : ">");
    parser->memory = outer;
    parser->depth--;
    return name;
}

static const char *scope(struct msvc_parser *parser)
{
    if (msvc_take(parser, "?$")) {
        const char *start = parser->at;
        struct name name = template_name(parser);
        if (parser->failed)
            return "";
        return remember(parser,
                        arena_copy(&parser->speller->arena, start, (size_t)(parser->at - start)),
                        SPELL(parser->speller, name.text, name.arguments));
    }
    if (text_starts_with(parser->at, "?A0x") || text_starts_with(parser->at, "?A@"))
        return remember(parser, identifier(parser), "(anonymous namespace)");
    if (!msvc_take(parser, "?"))
        return simple_name(parser);
    if (!msvc_take(parser, "@")) /* The number of a block, and then its function. */
        msvc_number(parser);
    return msvc_take(parser, "?") ? read_symbol(parser).name : msvc_fail(parser);
}

/* Gives "outer::inner::". `*innermost_out` is left alone if there are none. */
static const char *scopes(struct msvc_parser *parser, const char **innermost_out)
{
    const char *path = "";
    while (!parser->failed && !msvc_take(parser, "@")) {
        const char *next = scope(parser);
        if (!*path)
            *innermost_out = next;
        path = SPELL(parser->speller, next, "::", path);
    }
    return path;
}

const char *msvc_class_name(struct msvc_parser *parser)
{
    const char *name = scope(parser), *unused = NULL;
    return SPELL(parser->speller, scopes(parser, &unused), name);
}

/* What follows a name says what it is. Only a function has a signature. */
static struct msvc_signature read_kind(struct msvc_parser *parser)
{
    struct msvc_signature none = {speller_plain(""), ""};
    const char *class = NULL;
    msvc_take(parser, "$$J0"); /* extern "C" */
    if (msvc_take(parser, "9"))
        return none;
    if (msvc_take_one_of(parser, "01234") >= 0) {
        msvc_type(parser);
        msvc_qualifiers(parser, &class);
        return none;
    }
    if (msvc_take(parser, "$B")) { /* A thunk that calls through the table, and its slot. */
        msvc_number(parser);
        parser->at += strnlen(parser->at, 2);
        return none;
    }
    /* The letters come in pairs: for each access a plain, static, virtual and adjusting member. */
    enum {
        STATIC = 1,
        ADJUSTING = 3,
        KIND_COUNT = 4,
        GLOBAL = 12
    };
    int offset_count = msvc_take(parser, "$R") ? 4 : 2 * msvc_take(parser, "$");
    int code = msvc_take_one_of(parser, offset_count ? "012345" : MSVC_LETTERS);
    if (code < 0)
        msvc_fail(parser);
    bool has_this = offset_count || (code / 2 != GLOBAL && code / 2 % KIND_COUNT != STATIC);
    if (!offset_count && code / 2 % KIND_COUNT == ADJUSTING)
        offset_count = 1;
    while (offset_count--)
        msvc_number(parser);
    return msvc_signature(parser, has_this);
}

/* The function that constructs or destroys a global. */
static struct symbol read_helper(struct msvc_parser *parser, const char *role)
{
    bool is_member = *parser->at == '?' && parser->at[1] != '$';
    const char *variable = is_member ? read_symbol(parser).name : msvc_class_name(parser);
    parser->at += is_member ? strspn(parser->at, "@") : 0;
    struct symbol symbol = {SPELL(parser->speller, "`dynamic ", role, " for '", variable, "''"), "",
                            !parser->failed};
    symbol.parameters = read_kind(parser).parameters;
    return symbol;
}

static struct symbol read_named(struct msvc_parser *parser)
{
    struct speller *speller = parser->speller;
    struct name name = msvc_take(parser, "?$") ? template_name(parser) : untemplated_name(parser);
    const char *class = "";
    const char *path = scopes(parser, &class);
    bool has_name = !parser->failed;
    struct msvc_signature signature = read_kind(parser);
    if (name.kind == NAME_CONVERSION) {
        name.text = SPELL(speller, "operator ", speller_whole(speller, signature.result));
        has_name = !parser->failed;
    } else if (name.kind != NAME_PLAIN) {
        name.text = SPELL(speller, name.kind == NAME_DESTRUCTOR ? "~" : "", class);
    }
    return (struct symbol){SPELL(speller, path, name.text, name.arguments), signature.parameters,
                           has_name};
}

static struct symbol read_symbol(struct msvc_parser *parser)
{
    msvc_descend(parser);
    if (!msvc_take(parser, "?"))
        msvc_fail(parser);
    struct symbol symbol = msvc_take(parser, "?__E")   ? read_helper(parser, "initializer")
                           : msvc_take(parser, "?__F") ? read_helper(parser, "atexit destructor")
                                                       : read_named(parser);
    parser->depth--;
    return symbol;
}

bool msvc_undecorate(struct speller *speller, const char *symbol, const char **name_out,
                     const char **parameters_out)
{
    struct msvc_parser parser = {.speller = speller, .at = symbol};
    struct symbol found = read_symbol(&parser);
    *name_out = found.name;
    *parameters_out = parser.failed ? "" : found.parameters;
    return found.has_name && !speller->is_exhausted;
}
