#include "query/job/mpi_time.h"

void mpi_time_start(const struct selection *selection, struct mpi_time *out)
{
    *out = (struct mpi_time){0};
    VEC_EACH(bundle, &selection->bundles) {
        if (bundle->time_class == TIME_EFFECTIVE)
            continue;
        if (!out->classes.profile)
            time_classes_start(selection->profile, &selection->query->rules, &out->classes);
        out->has_any |= time_classes_is_in_mpi(&out->classes, bundle->stack);
    }
}

void mpi_time_release(struct mpi_time *mpi)
{
    time_classes_release(&mpi->classes);
}

bool mpi_time_holds(const struct mpi_time *mpi, const struct bundle *bundle)
{
    if (!mpi->has_any || bundle->time_class == TIME_EFFECTIVE)
        return false;
    return time_classes_is_in_mpi(&mpi->classes, bundle->stack) ||
           time_classes_of_stack(&mpi->classes, bundle->stack) == TIME_EFFECTIVE;
}

uint32_t mpi_time_entry(const struct mpi_time *mpi, const struct bundle *bundle)
{
    if (!mpi->has_any)
        return 0;
    const struct stack_row *stacks = profile_rows(mpi->classes.profile, TABLE_STACKS);
    uint32_t address = 0;
    for (uint32_t id = bundle->stack; time_classes_is_in_mpi(&mpi->classes, id);
         id = stacks[id].parent)
        address = stacks[id].address;
    return address;
}

uint64_t mpi_time_of_selection(const struct selection *selection)
{
    CLEANUP(mpi_time_release) struct mpi_time mpi = {0};
    mpi_time_start(selection, &mpi);
    uint64_t time_ns = 0;
    VEC_EACH(bundle, &selection->bundles)
        time_ns += mpi_time_holds(&mpi, bundle) ? bundle->time_ns : 0;
    return time_ns;
}
