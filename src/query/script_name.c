#include "query/script_name.h"

#include <string.h>

#include "base/text.h"

bool script_name_parse(const char *text, struct script_name *out)
{
    static const struct {
        const char *prefix, *tiers, *name_end;
    } forms[] = {
        {"py::", "", ":"},
        {"JS:", "~^+*'", " "},
        {"LazyCompile:", "~^+*", " "},
        {"Function:", "~^+*", " "},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!text_starts_with(text, forms[i].prefix))
            continue;
        const char *name = text + strlen(forms[i].prefix);
        /* An "o" before the tier marks code that was entered in the middle of a loop. */
        name += *name == 'o' && strspn(name + 1, forms[i].tiers);
        name += strspn(name, forms[i].tiers);
        *out = (struct script_name){name, strcspn(name, forms[i].name_end)};
        return name[out->name_length] != '\0';
    }
    return false;
}

bool script_name_is(const struct script_name *name, const char *typed, bool lacks_class)
{
    size_t length = strlen(typed);
    if (length > name->name_length)
        return false;
    const char *end = name->identity + name->name_length - length;
    return memcmp(end, typed, length) == 0 &&
           (end == name->identity || (lacks_class && end[-1] == '.'));
}
