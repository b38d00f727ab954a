#include "base/real_text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

struct real_text real_text(double real)
{
    struct real_text text;
    for (int precision = DBL_DIG; precision <= DBL_DECIMAL_DIG; precision++) {
        snprintf(text.digits, sizeof text.digits, "%.*g", precision, real);
        if (strtod(text.digits, NULL) == real)
            break;
    }
    return text;
}
