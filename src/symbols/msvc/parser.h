/* parser.h: what the readers of a decorated symbol's names and of its types share. */
#pragma once

#include <string.h>

#include "symbols/msvc/speller.h"

enum {
    MSVC_MEMORY_COUNT = 10
};

/* A digit stands for an earlier name or parameter. Each template has a memory of its own. */
struct msvc_memory {
    struct {
        const char *key, *shown;
    } names[MSVC_MEMORY_COUNT];
    const char *parameters[MSVC_MEMORY_COUNT];
    unsigned name_count, parameter_count;
};

/* Like a cursor, it stays failed, and is then at the end. */
struct msvc_parser {
    struct speller *speller;
    const char *at;
    bool failed;
    unsigned depth;
    struct msvc_memory memory;
};

struct msvc_signature {
    struct spelt_type result;
    const char *parameters; /* With what follows them, as in "(int) const". */
};

/* Gives "". */
static inline const char *msvc_fail(struct msvc_parser *parser)
{
    parser->failed = true;
    return parser->at = "";
}

static inline bool msvc_take(struct msvc_parser *parser, const char *code)
{
    bool is_there = strncmp(parser->at, code, strlen(code)) == 0;
    parser->at += is_there ? strlen(code) : 0;
    return is_there;
}

/* Takes the next character if it is one of `choices`, and gives its index there; else -1. */
static inline int msvc_take_one_of(struct msvc_parser *parser, const char *choices)
{
    const char *found = *parser->at ? strchr(choices, *parser->at) : NULL;
    parser->at += found != NULL;
    return found ? (int)(found - choices) : -1;
}

#define MSVC_DIGITS "0123456789"
#define MSVC_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Call before going deeper, and take 1 off `depth` afterwards. */
void msvc_descend(struct msvc_parser *parser);
const char *msvc_number(struct msvc_parser *parser);
/* With its scopes. */
const char *msvc_class_name(struct msvc_parser *parser);
struct spelt_type msvc_type(struct msvc_parser *parser);
/* Gives enum speller_qualifier. `*class_out` is set for those of a pointer to a member. */
unsigned msvc_qualifiers(struct msvc_parser *parser, const char **class_out);
struct msvc_signature msvc_signature(struct msvc_parser *parser, bool has_this);
