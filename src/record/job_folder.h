/* job_folder.h: the folder into which each rank of a job writes its part. The ranks agree through
 * one small file in it, which names the job, so they need no daemon and no word with each other. */
#pragma once

#include "base/error.h"
#include "record/job_rank.h"

/* Makes the folder, or finds it this job's, and gives the path for this rank's part. Fails with
 * ERROR_EXISTS if it holds something else; with `replaces`, another job's parts are deleted. */
struct error *job_folder_join(const char *path, struct job_rank *rank, bool replaces,
                              struct text *part_path_out);
