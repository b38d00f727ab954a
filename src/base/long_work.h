/* long_work.h: shows how far a command has come, and lets the user interrupt it at any moment.
 *
 * A thread of its own does both, so the work never has to ask whether it should stop. An interrupt
 * erases the status, removes the files that are not finished, and ends the process. There is one
 * such watch for the process, and outside it these calls do nothing. Threads: any. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* On the main thread. The status appears after half a second, if standard error is a terminal.
 * The second may be called again. */
void long_work_begin(bool shows_status);
void long_work_end(void);

/* As in ("reading", "samples", 3, 8). The words must last for good. `total` is 0 if unknown. */
void long_work_tell(const char *verb, const char *noun, uint64_t done, uint64_t total);

/* Call it before writing to a standard stream. Unless that is a file, what is written may reach the
 * terminal, so the status is erased, and stays away until long_work_resume(). */
void long_work_yield_to(FILE *stream);
void long_work_resume(void);

/* An interrupt removes the file at that path, until it is kept. */
void long_work_add_unfinished(const char *path);
void long_work_keep(const char *path);
