#include "base/os_interrupt.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/os_windows.h"
#include "base/units.h"

static HANDLE news;
static atomic_bool has_come, lets_one_pass;
static const char *_Atomic warning;

static BOOL WINAPI note(DWORD kind)
{
    if (kind == CTRL_C_EVENT && atomic_exchange(&lets_one_pass, false))
        return TRUE;
    has_come = true;
    SetEvent(news);
    /* When the console is closed, the process ends as soon as this returns. */
    Sleep(INFINITE);
    return TRUE;
}

void os_interrupt_catch(void)
{
    if (!news)
        news = CreateEventW(NULL, FALSE, FALSE, NULL);
    SetConsoleCtrlHandler(note, TRUE);
}

void os_interrupt_release(void)
{
    SetConsoleCtrlHandler(note, FALSE);
}

void os_interrupt_let_pass(bool lets_pass)
{
    lets_one_pass = lets_pass;
}

static BOOL WINAPI write_warning(DWORD kind)
{
    const char *line = kind == CTRL_C_EVENT ? atomic_exchange(&warning, NULL) : NULL;
    if (line)
        fputs(line, stderr);
    return line != NULL;
}

void os_interrupt_warn_first(const char *line)
{
    warning = line;
    SetConsoleCtrlHandler(write_warning, line != NULL);
}

void os_interrupt_wait(uint64_t limit_ns)
{
    WaitForSingleObject(news, (DWORD)(limit_ns / NS_PER_MS));
}

void os_interrupt_wake(void)
{
    SetEvent(news);
}

bool os_interrupt_has_come(void)
{
    return has_come;
}

void os_interrupt_obey(void)
{
    for (;;)
        TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}
