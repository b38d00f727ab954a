/* parameters.h: the NAME=VALUE pairs of a URL. Whoever understands one takes it, and those that are
 * left make a query. A zeroed list is empty. */
#pragma once

#include "base/text.h"
#include "server/setup.h"

struct parameter {
    const char *name, *value;
};

struct parameters {
    VEC(struct parameter) list;
    struct server_setup setup;
    struct arena arena;
};

/* `encoded` may be NULL. After a failure `out` holds the sound pairs, and must be released too. */
struct error *parameters_parse(const char *encoded, struct parameters *out);
void parameters_copy(const struct parameters *parameters, struct parameters *out);
bool parameters_are_equal(const struct parameters *a, const struct parameters *b);
void parameters_release(struct parameters *parameters);

/* Removes every pair of that name, and gives the last value, or NULL. */
const char *parameters_take(struct parameters *parameters, const char *name);
/* These leave `*out` as it is if there is no such pair. See option.h. */
struct error *parameters_take_count(struct parameters *parameters, const char *name, uint64_t least,
                                    uint64_t most, uint64_t *out);
struct error *parameters_take_choice(struct parameters *parameters, const char *name,
                                     const char *choices, unsigned *out);
/* Takes the query option of that name into `query`. */
struct error *parameters_take_option(struct parameters *parameters, const char *name,
                                     struct query *query);

/* False for an option whose value is a FILE or a DIR: no request may have a file read. */
bool parameters_allow_option(const struct option_spec *option);
/* Gives the query the rules, and then each pair as an option. It borrows both. */
struct error *parameters_to_query(const struct parameters *parameters, struct query *query);
/* Fails if any pair is left. */
struct error *parameters_expect_none(const struct parameters *parameters);

/* Appends a message of the engine, with its options spelt as in a URL: --width as width, and
 * --function NAME as function=NAME. What is in quotes is a command or the user's text, and stays.
 */
void parameters_respell(const char *message, struct text *out);
