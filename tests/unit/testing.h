/* testing.h: cmocka, and the helpers that every unit test uses. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Fails the test, with the error's message, unless `call` succeeds. */
#define assert_ok(call) testing_expect_success((call), __FILE__, __LINE__)
/* Fails the test unless `call` fails with a message that contains `text`. */
#define assert_fails(call, text) testing_expect_failure((call), (text), __FILE__, __LINE__)

void testing_expect_success(struct error *error, const char *file, int line);
void testing_expect_failure(struct error *error, const char *text, const char *file, int line);

/* A path that does not exist yet, in a folder that is removed at exit. Valid until then. */
const char *testing_temporary_path(void);

/* A repeatable pseudo-random number below `limit`; `state` is the seed, and advances. */
uint64_t testing_random(uint64_t *state, uint64_t limit);
