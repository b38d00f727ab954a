#include "base/os_desktop.h"

#include "base/memory.h"
#include "base/os_library.h"
#include "base/os_windows.h"

#include <shellapi.h>

static HANDLE stop_request;

bool os_desktop_has_browser(void)
{
    return !GetEnvironmentVariableW(L"SSH_CONNECTION", NULL, 0);
}

struct error *os_desktop_open_url(const char *url)
{
    const INT_PTR highest_failure = 32;
    CLEANUP(memory_cleanup) wchar_t *wide = os_wide(url);
    /* Linking the shell would slow the start of every command. */
    struct os_library *shell = os_library_load("shell32.dll");
    __typeof__(ShellExecuteW) *execute = shell ? os_library_function(shell, "ShellExecuteW") : NULL;
    if (execute &&
        (INT_PTR)execute(NULL, L"open", wide, NULL, NULL, SW_SHOWNORMAL) > highest_failure)
        return NULL;
    return error_new(ERROR_NOT_FOUND, "cannot start the default browser; open the URL yourself");
}

static BOOL WINAPI request_stop(DWORD kind)
{
    (void)kind;
    return SetEvent(stop_request);
}

void os_desktop_hold_stop(void)
{
    stop_request = CreateEventW(NULL, TRUE, FALSE, NULL);
    SetConsoleCtrlHandler(request_stop, TRUE);
}

void os_desktop_wait_for_stop(void)
{
    WaitForSingleObject(stop_request, INFINITE);
}
