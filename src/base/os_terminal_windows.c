#include "base/os_terminal_windows.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#include "base/os_terminal.h"
#include "base/os_windows.h"

static UINT own_code_page;

void os_terminal_lend(void)
{
    fflush(stdout);
    if (own_code_page)
        SetConsoleOutputCP(own_code_page);
}

void os_terminal_reclaim(void)
{
    if (own_code_page)
        SetConsoleOutputCP(CP_UTF8);
}

static BOOL WINAPI lend_before_end(DWORD kind)
{
    (void)kind;
    SetConsoleOutputCP(own_code_page);
    return FALSE;
}

void os_terminal_take(void)
{
    for (int stream = 0; stream <= _fileno(stderr); stream++)
        _setmode(stream, _O_BINARY);
    own_code_page = GetConsoleOutputCP();
    os_terminal_reclaim();
    atexit(os_terminal_lend);
    SetConsoleCtrlHandler(lend_before_end, TRUE);
}

static HANDLE handle_of(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

struct os_terminal os_terminal_of(FILE *stream)
{
    HANDLE console = handle_of(stream);
    DWORD mode = 0;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleMode(console, &mode) || !GetConsoleScreenBufferInfo(console, &screen))
        return os_terminal_as_wished((struct os_terminal){0});
    /* Wine accepts the mode, but shows the sequences as text. */
    bool takes_sequences = !os_system_function(L"ntdll.dll", "wine_get_version") &&
                           SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    return os_terminal_as_wished((struct os_terminal){
        .is_terminal = true,
        .can_redraw = takes_sequences,
        .has_unicode = GetConsoleOutputCP() == CP_UTF8,
        .columns = (unsigned)(screen.srWindow.Right - screen.srWindow.Left + 1),
        .rows = (unsigned)(screen.srWindow.Bottom - screen.srWindow.Top + 1),
    });
}

/* A full-screen program reads single keys. */
bool os_terminal_is_file(FILE *stream)
{
    return GetFileType((HANDLE)_get_osfhandle(_fileno(stream))) == FILE_TYPE_DISK;
}

bool os_terminal_is_free(FILE *stream)
{
    DWORD mode = 0;
    return GetConsoleMode(handle_of(stream), &mode) &&
           (!GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode) || (mode & ENABLE_LINE_INPUT));
}
