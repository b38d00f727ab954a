#include "profile/embedded_code.h"

void embedded_code_index(const struct profile *profile, struct code_index *out)
{
    code_index_add_lines(out, profile_rows(profile, TABLE_CODE_LINES),
                         profile_count(profile, TABLE_CODE_LINES));
    code_index_add_names(out, profile_rows(profile, TABLE_CODE_NAMES),
                         profile_count(profile, TABLE_CODE_NAMES));
}
