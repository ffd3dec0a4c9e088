#include "base/names.h"

#include <stdlib.h>
#include <string.h>

static uint32_t find(const struct names *names, const char *text, uint32_t hash)
{
    struct hash_search search = {.hash = hash};
    for (uint32_t number; (number = hash_next(&names->index, &search));)
        if (strcmp(names->texts.items[number - 1], text) == 0)
            return number;
    return 0;
}

uint32_t names_find(const struct names *names, const char *text)
{
    return find(names, text, hash_of_text(text));
}

uint32_t names_add(struct names *names, const char *text)
{
    const uint32_t hash = hash_of_text(text), known = find(names, text, hash);
    if (known || !*text)
        return known;
    char *copy = array_reserve(&names->texts, names->texts.count + 1) ? strdup(text) : NULL;
    if (!copy || !hash_add(&names->index, hash)) {
        free(copy);
        names->failed = true;
        return 0;
    }
    names->texts.items[names->texts.count++] = copy;
    return (uint32_t)names->texts.count;
}

const char *names_text(const struct names *names, uint32_t number)
{
    return number > 0 && number <= names->texts.count ? names->texts.items[number - 1] : "";
}

const char *names_keep(struct names *names, const char *text)
{
    return names_text(names, names_add(names, text));
}

void names_free(struct names *names)
{
    for (size_t i = 0; i < names->texts.count; i++)
        free(names->texts.items[i]);
    free(names->texts.items);
    hash_free(&names->index);
    *names = (struct names){0};
}
