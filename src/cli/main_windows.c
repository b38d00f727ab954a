/* main_windows.c: gives main() its arguments as UTF-8, and streams that pass bytes unchanged. */
#include "base/memory.h"
#include "base/os_terminal_windows.h"
#include "base/os_windows.h"
#include "capture/guard_process.h"

int main(int argc, char **argv);

int wmain(int count, wchar_t **wide_arguments)
{
    static char **arguments; /* They last as long as the program. */
    arguments = memory_alloc((size_t)count + 1, sizeof *arguments);
    for (int i = 0; i < count; i++) {
        struct text argument = {0};
        os_append_wide(&argument, wide_arguments[i]);
        arguments[i] = argument.data;
    }
    if (guard_process_serve(count, arguments))
        return 0;
    os_terminal_take();
    return main(count, arguments);
}
