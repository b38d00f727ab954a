/* guard.h: keeps other users and other sites away from a result. Each check fails with
 * ERROR_DENIED, and takes NULL for what a request lacks. */
#pragma once

#include "base/error.h"

/* Takes the request's Host and Origin headers. */
struct error *guard_check_site(const char *host, const char *origin);
struct error *guard_check_token(const char *given, const char *token);
