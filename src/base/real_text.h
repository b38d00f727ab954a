/* real_text.h: a double in the shortest form that reads back as the same number. */
#pragma once

struct real_text {
    char digits[32];
};

struct real_text real_text(double real);
