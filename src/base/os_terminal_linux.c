#include "base/os_terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cleanup.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool locale_is_utf8(void)
{
    static const char *const names[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *locale = variable(names[i]);
        if (*locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static unsigned dimension(const char *name, unsigned measured)
{
    const unsigned long largest = 10000;
    unsigned long stated = strtoul(variable(name), NULL, 10);
    return stated > 0 && stated <= largest ? (unsigned)stated : measured;
}

struct os_terminal os_terminal_of(FILE *stream)
{
    bool is_terminal = isatty(fileno(stream));
    struct winsize size = {0};
    if (is_terminal && (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0))
        size = (struct winsize){.ws_col = 80, .ws_row = 24};
    return (struct os_terminal){
        .is_terminal = is_terminal,
        .has_colour =
            is_terminal && !*variable("NO_COLOR") && strcmp(variable("TERM"), "dumb") != 0,
        .has_unicode = locale_is_utf8(),
        .columns = dimension("COLUMNS", size.ws_col),
        .rows = dimension("LINES", size.ws_row),
    };
}
