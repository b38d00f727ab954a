/* mistakes.h: adds to SQLite's complaint about a query the names that it could have used. */
#pragma once

#include "base/error.h"

/* Gives an ERROR_USAGE. */
struct error *mistakes_explain(const char *complaint, const char *query);
