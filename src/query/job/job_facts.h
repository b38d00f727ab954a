/* job_facts.h: which ranks of a parallel job a profile holds, and what is amiss with them. */
#pragma once

#include "query/selection.h"

struct job_facts {
    size_t rank_count, host_count; /* Both 0 if no part is of a job. */
    bool lacks_ranks;
    const char *alignment; /* How well the hosts' times match, as a sentence; NULL for one host. */
    VEC(const char *) warnings;
    struct arena arena;
};

/* It lives as long as the profile. */
const struct job_facts *job_facts_of(const struct profile *profile);

/* The summary's rows and lines on the job and on time in MPI, where there is either. */
void job_facts_add_rows(const struct selection *selection, uint64_t mpi_ns, struct report *report);
void job_facts_tell(const struct selection *selection, uint64_t mpi_ns, struct report *report);
