/* os_terminal_windows.h: makes the standard streams take the same bytes as on Linux. */
#pragma once

/* Call it first. The console gets its settings back when the program exits. */
void os_terminal_take(void);
/* Gives the console its own code page back, for a command that shares it. */
void os_terminal_lend(void);
void os_terminal_reclaim(void);
