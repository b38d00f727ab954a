#include "server/guard.h"

#include <string.h>

#include "base/text.h"

/* Another name may be that of a site which has pointed its DNS at this machine. The port is not
 * compared, because a forwarded one differs from ours. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!text_starts_with(host, names[i]))
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

struct error *guard_check_site(const char *host, const char *origin)
{
    const char scheme[] = "http://";
    if (!host || !is_loopback(host))
        return error_new(ERROR_DENIED, "this server answers only as 127.0.0.1 or localhost; "
                                       "from another machine, forward its port with ssh -L");
    if (origin && !(text_starts_with(origin, scheme) && strcmp(origin + strlen(scheme), host) == 0))
        return error_new(ERROR_DENIED, "this server does not answer the pages of other sites");
    return NULL;
}

/* Takes as long however much of it is right. */
static bool is_same_secret(const char *given, const char *secret)
{
    size_t length = strlen(secret);
    if (strlen(given) != length)
        return false;
    volatile int difference = 0;
    for (size_t i = 0; i < length; i++)
        difference |= given[i] ^ secret[i];
    return difference == 0;
}

struct error *guard_check_token(const char *given, const char *token)
{
    if (given && is_same_secret(given, token))
        return NULL;
    return error_new(ERROR_DENIED,
                     "the token is %s; use the whole URL that 'hotspur view' printed, which is "
                     "new for each run",
                     given ? "wrong" : "missing");
}
