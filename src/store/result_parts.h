/* result_parts.h: the files of a RESULT, which is one file or a folder of them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

/* The one file of a folder that stands for a single recording. */
#define RESULT_FOLDER_FILE "result.hsp"
/* The file of a job's folder that names the launch. */
#define RESULT_JOB_FILE "job"

/* A zeroed list is empty. */
struct result_parts {
    struct arena arena;
    VEC(const char *) paths;
};

/* Adds the folder's *.hsp files in order of name, or else `path` itself. */
struct error *result_parts_list(const char *path, struct result_parts *out);
void result_parts_release(struct result_parts *parts);

/* Whether `path`, which need not exist, is a file in a job's folder. */
bool result_parts_is_in_job(const char *path);

/* Fails if the path is a result folder of VTune's own, or one of its files. */
struct error *result_parts_refuse_closed(const char *path);
