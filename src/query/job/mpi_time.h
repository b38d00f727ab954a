/* mpi_time.h: which samples were taken inside a call of MPI, and which call that was. */
#pragma once

#include "query/selection.h"

/* It borrows from its selection. */
struct mpi_time {
    const struct time_classes *classes;
    bool has_any;
};

struct mpi_time mpi_time_in(const struct selection *selection);

/* [kernel] time has no stack. In a program that calls MPI, its spin counts as MPI's. */
bool mpi_time_holds(const struct mpi_time *mpi, const struct bundle *bundle);
/* The address in the function that the program called, or 0 if the bundle's stack has none. */
uint32_t mpi_time_entry(const struct mpi_time *mpi, const struct bundle *bundle);

uint64_t mpi_time_of_selection(const struct selection *selection);
