#include "host/collect/symbols/demangle.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *room, size_t *size, int *status);

/* Wherever there are C++ programs there is this library, so VPMT need not depend on it. */
static demangler *find_demangler(void)
{
    static void *library;
    if (!library)
        library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
}

/* Ends the text before the parameters, which are in its last brackets. */
static void cut_parameters(char *text)
{
    int depth = 0;
    for (char *at = strrchr(text, ')'); at && at > text; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

/* Only a template has one. The signs and spaces of an operator's name are no part of it. */
static const char *skip_return_type(const char *text)
{
    const char *name = text;
    if (!*text || text[strlen(text) - 1] != '>')
        return name;
    int depth = 0;
    for (const char *at = text; *at && !(depth == 0 && text_starts_with(at, "operator")); at++) {
        depth += !!strchr("<({[", *at) - !!strchr(">)}]", *at);
        if (depth == 0 && *at == ' ')
            name = at + 1;
    }
    return name;
}

static void drop_all(char *text, const char *start, char last)
{
    for (char *at, *end; (at = strstr(text, start)) && (end = strchr(at, last));)
        memmove(at, end + 1, strlen(end + 1) + 1);
}

static struct phrase demangle_cxx(const char *symbol)
{
    demangler *function = find_demangler();
    char *text = function ? function(symbol, NULL, NULL, NULL) : NULL;
    if (!text)
        return phrase("%s", symbol);
    cut_parameters(text);
    drop_all(text, "[abi:", ']');
    const struct phrase name = phrase("%s", skip_return_type(text));
    free(text);
    return name;
}

/* A dot begins the mark of a copy, and an at sign that of a version. */
struct phrase demangle(const char *symbol)
{
    char *plain = strndup(symbol, strcspn(symbol, ".@"));
    const char *text = plain ? plain : symbol, *member = strstr(text, "_MOD_");
    struct phrase name;
    if (text_starts_with(text, "_Z"))
        name = demangle_cxx(text);
    else if (text_starts_with(text, "__") && member && member > text + 2)
        name = phrase("%.*s::%s", (int)(member - text - 2), text + 2, member + strlen("_MOD_"));
    else
        name = phrase("%s", strcmp(text, "MAIN__") == 0 ? "MAIN" : text);
    free(plain);
    return name;
}
