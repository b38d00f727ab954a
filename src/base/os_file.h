/* os_file.h: files and folders. Paths are UTF-8, and errors name them. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

struct os_file_info {
    bool is_regular, is_folder;
    uint64_t size_bytes;
    uint64_t modified_ns; /* Wall time. */
    uint64_t device, inode;
};

/* Follows links. False if nothing can be found at the path. */
bool os_file_info(const char *path, struct os_file_info *out);
/* Appends a whole regular file, also one that states no size, as those under /proc do. */
struct error *os_file_read(const char *path, size_t limit_bytes, struct text *out);
/* Calls visit() with each name in the folder, but for "." and "..", in no order. */
struct error *os_file_list(const char *folder, void (*visit)(void *context, const char *name),
                           void *context);
/* Succeeds if it is there already. */
struct error *os_file_make_folder(const char *path);
void os_file_remove(const char *path);
void os_file_remove_empty_folder(const char *path);
/* Makes it the current folder. */
struct error *os_file_enter_folder(const char *path);

/* A regular file, mapped for reading. It stays readable if it is deleted or renamed; bytes that
 * someone cuts off read as zeros. */
struct os_mapping;

struct error *os_mapping_open(const char *path, struct os_mapping **out);
void os_mapping_close(struct os_mapping *mapping);
DEFINE_CLEANUP(os_mapping, os_mapping_close)
struct bytes os_mapping_bytes(const struct os_mapping *mapping);
/* Gives back the memory of the pages from `start` to `end`, which nobody may have written to. They
 * can still be read. */
void os_mapping_let_go(const struct os_mapping *mapping, size_t start, size_t end);
/* Copies some of the mapping's bytes. For a few, that is far cheaper than to touch their page. */
void os_mapping_copy(const struct os_mapping *mapping, size_t start, size_t size_bytes, void *out);
/* As it was when opened. */
const struct os_file_info *os_mapping_info(const struct os_mapping *mapping);
/* For those who map many files. os_mapping_changed() cannot be asked afterwards. */
void os_mapping_close_descriptor(struct os_mapping *mapping);
/* Whether the bytes may differ from the file's as it was opened, because it was written to. */
bool os_mapping_changed(const struct os_mapping *mapping);

/* Makes a write past the limit on file size fail, like one to a full disk, and not end the process.
 * Programs that it starts are not affected. */
void os_file_survive_size_limit(void);
/* For a write to `stream` that failed with that errno. */
struct error *os_stream_error(FILE *stream, int number, const char *name);

/* A file that is written from front to back. */
struct os_output;

/* Fails with ERROR_EXISTS if there is anything at the path. */
struct error *os_output_create(const char *path, struct os_output **out);
/* Leaves the path alone until os_output_publish() puts the new file there in one step. */
struct error *os_output_create_draft(const char *path, struct os_output **out);
/* A temporary file that only this user can read. It vanishes when nothing has it open. */
struct error *os_output_create_scratch(struct os_output **out);
/* By which this process can read the file, while it is open as an output. */
const char *os_output_path(const struct os_output *output);
struct error *os_output_write(struct os_output *output, const void *bytes, size_t size_bytes);
/* Does nothing for a file that is in place already. Writing can go on afterwards. */
struct error *os_output_publish(struct os_output *output);
/* Whether some process still has the file open as its output. */
bool os_output_is_open(const char *path);
/* A draft that was not published vanishes, as it does when long work is interrupted. */
void os_output_close(struct os_output *output);
DEFINE_CLEANUP(os_output, os_output_close)
