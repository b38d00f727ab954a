/* os_desktop.h: the user's browser, and the user's request to stop. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Whether there is a display, or the user has named a browser in BROWSER. */
bool os_desktop_has_browser(void);
/* Starts the browser, with the URL as an argument, and does not wait for it. */
struct error *os_desktop_open_url(const char *url);

/* Keeps Ctrl-C and its like for os_desktop_wait_for_stop(). Call it before starting threads. */
void os_desktop_hold_stop(void);
void os_desktop_wait_for_stop(void);
