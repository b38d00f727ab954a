#include "query/job/mpi_time.h"

struct mpi_time mpi_time_in(const struct selection *selection)
{
    struct mpi_time mpi = {.classes = &selection->classes};
    if (!selection->class_ns[TIME_SPIN] && !selection->class_ns[TIME_OVERHEAD])
        return mpi;
    VEC_EACH(bundle, &selection->bundles)
        mpi.has_any |= bundle->time_class != TIME_EFFECTIVE &&
                       time_classes_is_in_mpi(mpi.classes, bundle->stack);
    return mpi;
}

bool mpi_time_holds(const struct mpi_time *mpi, const struct bundle *bundle)
{
    if (!mpi->has_any || bundle->time_class == TIME_EFFECTIVE)
        return false;
    return time_classes_is_in_mpi(mpi->classes, bundle->stack) ||
           time_classes_of_stack(mpi->classes, bundle->stack) == TIME_EFFECTIVE;
}

uint32_t mpi_time_entry(const struct mpi_time *mpi, const struct bundle *bundle)
{
    if (!mpi->has_any)
        return 0;
    const struct stack_row *stacks = profile_rows(mpi->classes->profile, TABLE_STACKS);
    uint32_t address = 0;
    for (uint32_t id = bundle->stack; time_classes_is_in_mpi(mpi->classes, id);
         id = stacks[id].parent)
        address = stacks[id].address;
    return address;
}

uint64_t mpi_time_of_selection(const struct selection *selection)
{
    struct mpi_time mpi = mpi_time_in(selection);
    if (!mpi.has_any)
        return 0;
    uint64_t time_ns = 0;
    VEC_EACH(bundle, &selection->bundles)
        time_ns += mpi_time_holds(&mpi, bundle) ? bundle->time_ns : 0;
    return time_ns;
}
