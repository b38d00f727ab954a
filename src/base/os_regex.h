/* os_regex.h: POSIX extended regular expressions, over bytes. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct os_regex;

/* Fails with ERROR_USAGE. */
struct error *os_regex_create(const char *pattern, struct os_regex **out);
void os_regex_destroy(struct os_regex *regex);
/* Whether it matches anywhere in the text. */
bool os_regex_finds(const struct os_regex *regex, const char *text);
