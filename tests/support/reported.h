/* Makes runs in the scratch folder, and reads figures from their reports. */
#ifndef TESTS_SUPPORT_REPORTED_H
#define TESTS_SUPPORT_REPORTED_H

#define MS 1e6

/* Simulates a description, whose programs are written already, and collects it to that file. */
void make_run(const char *path, const char *description);

/* The run comes first, and then any options. It lasts until another program is run. */
#define json_report(...) run_expecting(0, "vpmt-report", "--json", __VA_ARGS__)

/* The text from the first such key on, or from the first entry for the node of that name. */
const char *json_from(const char *text, const char *key);
const char *json_node(const char *text, const char *name);

/* A figure of that function in the report's profile. */
double json_function_figure(const char *text, const char *function, const char *key);

#endif
