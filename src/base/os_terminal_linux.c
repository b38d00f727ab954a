#include "base/os_terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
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

struct os_terminal os_terminal_of(FILE *stream)
{
    bool is_terminal = isatty(fileno(stream));
    bool can_redraw = is_terminal && strcmp(variable("TERM"), "dumb") != 0;
    struct winsize size = {0};
    if (is_terminal && (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0))
        size = (struct winsize){.ws_col = 80, .ws_row = 24};
    return os_terminal_as_wished((struct os_terminal){
        .is_terminal = is_terminal,
        .can_redraw = can_redraw,
        .has_unicode = locale_is_utf8(),
        .columns = size.ws_col,
        .rows = size.ws_row,
    });
}

bool os_terminal_is_file(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode);
}

bool os_terminal_is_free(FILE *stream)
{
    struct termios modes;
    pid_t foreground = tcgetpgrp(fileno(stream)); /* Fails if the terminal does not control us. */
    return (foreground <= 0 || foreground == getpgrp()) && tcgetattr(fileno(stream), &modes) == 0 &&
           (modes.c_lflag & ICANON);
}
