#include "tests/support/test.h"

#include "tests/support/reported.h"
#include "tests/support/simulation.h"

#include <stdio.h>

void make_run(const char *path, const char *description)
{
    simulate_with(description, (struct sim_options){0});
    run_expecting(0, "vpmt-collect", "memory", "-o", path);
}

static const char *find(const char *text, const char *part)
{
    assert_contains(text, part);
    return strstr(text, part);
}

const char *json_from(const char *text, const char *key)
{
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    return find(text, quoted);
}

const char *json_node(const char *text, const char *name)
{
    char entry[128];
    snprintf(entry, sizeof entry, "\"name\": \"%s\"", name);
    return find(json_from(text, "nodes"), entry);
}

double json_function_figure(const char *text, const char *function, const char *key)
{
    char entry[128];
    snprintf(entry, sizeof entry, "\"function\": \"%s\"", function);
    return json_figure(find(json_from(text, "profile"), entry), key);
}
