/* os_interrupt.h: Ctrl-C and its like, as something that a thread waits for. There is one for the
 * process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Between these two, an interrupt does not end the process. One that is ignored stays so. */
void os_interrupt_catch(void);
void os_interrupt_release(void);

/* While this is set, the first Ctrl-C is dropped. */
void os_interrupt_let_pass(bool lets_pass);

/* Instead of those: the next Ctrl-C only writes this line to standard error. It must last for good.
 * NULL ends that. */
void os_interrupt_warn_first(const char *line);

/* Returns at an interrupt, at os_interrupt_wake(), or at the latest after that time. */
void os_interrupt_wait(uint64_t limit_ns);
void os_interrupt_wake(void);

bool os_interrupt_has_come(void);
/* Ends the process as the interrupt would have, so that a shell's loop ends too. */
_Noreturn void os_interrupt_obey(void);
