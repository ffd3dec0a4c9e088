#include "base/any_case.h"

#include "base/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utf8proc.h>

#define FOLDED (UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD)

/* A copy in that form, for the caller to free. NULL for ASCII and for malformed text, which are
 * compared as they are. */
static char *normalise(const char *text, utf8proc_option_t form)
{
    const char *at = text;
    while (*at && !(*at & 0x80))
        at++;
    uint8_t *copy = NULL;
    if (*at)
        utf8proc_map((const uint8_t *)text, 0, &copy, form | UTF8PROC_NULLTERM);
    return (char *)copy;
}

/* Whether `compare` gives 0 for the two texts in that form. */
static bool agree(const char *a, const char *b, utf8proc_option_t form,
                  int (*compare)(const char *, const char *))
{
    char *normal_a = normalise(a, form), *normal_b = normalise(b, form);
    const int order = compare(normal_a ? normal_a : a, normal_b ? normal_b : b);
    free(normal_a);
    free(normal_b);
    return order == 0;
}

static uint32_t next_lower(const char **text)
{
    return (uint32_t)utf8proc_tolower((int32_t)text_next(text));
}

void any_case_add_lower(struct buffer *buffer, const char *text)
{
    while (*text)
        text_add_code_point(buffer, next_lower(&text));
}

bool any_form_equal(const char *a, const char *b)
{
    return agree(a, b, UTF8PROC_COMPOSE, strcmp);
}

bool any_case_equal(const char *a, const char *b)
{
    return agree(a, b, FOLDED, strcasecmp);
}

/* 0 if the text matches. */
static int compare_with_pattern(const char *pattern, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        const uint32_t wanted = *pattern ? next_lower(&pattern) : 0;
        if (wanted == '*') {
            after_star = pattern;
            retry = text;
        } else if (next_lower(&text) != wanted && wanted != '?') {
            if (!after_star)
                return 1;
            text_next(&retry);
            pattern = after_star;
            text = retry;
        }
    }
    return pattern[strspn(pattern, "*")] != '\0';
}

bool any_case_matches(const char *pattern, const char *text)
{
    return agree(pattern, text, FOLDED, compare_with_pattern);
}

uint32_t any_form_find(const struct names *names, const char *text)
{
    static const utf8proc_option_t forms[] = {UTF8PROC_COMPOSE, UTF8PROC_DECOMPOSE};
    uint32_t number = names_find(names, text);
    for (size_t i = 0; !number && i < COUNT_OF(forms); i++) {
        char *normal = normalise(text, forms[i]);
        number = normal ? names_find(names, normal) : 0;
        free(normal);
    }
    return number;
}

static const char *fold(struct buffer *scratch, const char *text)
{
    char *folded = normalise(text, FOLDED);
    buffer_clear(scratch);
    any_case_add_lower(scratch, folded ? folded : text);
    free(folded);
    return buffer_text(scratch);
}

uint32_t any_case_find(struct any_case_index *index, const struct names *names, const char *text)
{
    const uint32_t exact = any_form_find(names, text);
    if (exact)
        return exact;
    struct buffer scratch = {0};
    while (index->seen < names->texts.count &&
           array_reserve(&index->numbers, index->numbers.count + 1)) {
        const char *name = names->texts.items[index->seen++];
        const uint32_t number = names_add(&index->folded, fold(&scratch, name));
        if (number > index->numbers.count)
            index->numbers.items[index->numbers.count++] = (uint32_t)index->seen;
        else if (number)
            index->numbers.items[number - 1] = 0;
    }
    const uint32_t number = names_find(&index->folded, fold(&scratch, text));
    buffer_free(&scratch);
    return number ? index->numbers.items[number - 1] : 0;
}

void any_case_free(struct any_case_index *index)
{
    names_free(&index->folded);
    free(index->numbers.items);
    *index = (struct any_case_index){0};
}

/* Appends to a folder's path the entry that `name` means: of several, the first in byte order. */
static bool add_entry(struct buffer *path, const char *name)
{
    char best[sizeof((struct dirent *)0)->d_name] = "";
    const size_t folder_size = path->size;
    buffer_add_text(path, name);
    if (path->failed || access(path->data, F_OK) == 0)
        return !path->failed;
    path->data[path->size = folder_size] = '\0';
    DIR *folder = opendir(folder_size ? path->data : ".");
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (any_case_equal(entry->d_name, name) && (!*best || strcmp(entry->d_name, best) < 0))
            snprintf(best, sizeof best, "%s", entry->d_name);
    closedir(folder);
    buffer_add_text(path, best);
    return *best && !path->failed;
}

char *any_case_path(const char *path)
{
    char *typed = strdup(path);
    if (!typed || access(path, F_OK) == 0)
        return typed;
    struct buffer found = {0};
    bool exists = true;
    for (char *rest = typed; rest && exists;) {
        const char *name = strsep(&rest, "/\\");
        exists = !*name || add_entry(&found, name);
        buffer_add_text(&found, rest ? "/" : "");
    }
    free(typed);
    if (!exists || found.failed)
        buffer_free(&found);
    return found.data;
}
