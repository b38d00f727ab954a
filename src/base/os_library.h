/* os_library.h: optional shared libraries, loaded when they are needed. */
#pragma once

struct os_library;

/* NULL if it is not installed. It stays loaded. */
struct os_library *os_library_load(const char *name);
/* NULL if absent. */
void *os_library_function(struct os_library *library, const char *name);
/* Sets an environment variable by which a library is configured, unless the user has set it.
 * Threads: no other may be running. */
void os_library_set_default(const char *variable, const char *value);
/* Closes a file descriptor that a library handed out. */
void os_library_close_descriptor(int descriptor);
