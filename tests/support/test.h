/* cmocka, and what most tests need beside it. Include this first. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

/* base/error.h has a fail() of its own, so fail_msg() must do without cmocka's. The abort() is
 * never reached: it tells static analysis that a failed test goes no further. */
#undef fail
#undef fail_msg
#define fail_msg(...)                                                                              \
    (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : fail_msg("%s is NULL", #pointer))

#include "base/array.h"
#include "base/buffer.h"

#include <math.h>
#include <string.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* For a call that takes `&error`, which must be in scope. */
#define assert_ok(call) ((call) ? (void)0 : fail_msg("%s failed: %s", #call, error.text))

#define assert_contains(text, part)                                                                \
    (strstr(text, part) ? (void)0 : fail_msg("no \"%s\" in:\n%s", part, text))

#define assert_near(value, expected, tolerance)                                                    \
    (fabs((double)(value) - (double)(expected)) <= (double)(tolerance)                             \
         ? (void)0                                                                                 \
         : fail_msg("%s is %.12g, not within %.12g of %.12g", #value, (double)(value),             \
                    (double)(tolerance), (double)(expected)))

/* Group set-up and tear-down: the tests run in a new, empty folder with a space in its name. */
int scratch_enter(void **state);
int scratch_leave(void **state);

void write_text(const char *path, const char *text);

/* These three give text that lasts until the same function is called again. */
const char *read_text(const char *path);
const char *source_path(const char *relative); /* below the top of the source tree */

/* Runs a program, checks its exit code, and gives all that it printed. Ours are on PATH. */
#define run_expecting(exit_code, ...) run_list(exit_code, (const char *[]){__VA_ARGS__, NULL})
const char *run_list(int exit_code, const char *const *arguments);

/* The number after the first "key": in the JSON text. */
double json_figure(const char *text, const char *key);

/* Such as "jobs.c:12", for the file's first line with that text. It lasts until the next call. */
const char *place_of(const char *path, const char *text);

/* With each wrapped line joined to the one before by a space. It lasts until the next call. */
const char *unwrapped(const char *text);

/* The number in that environment variable, if it is set. */
uint64_t test_setting(const char *name, uint64_t fallback);

/* A `say` for struct warnings, whose context is a struct buffer. */
void keep_warning(void *buffer, const char *text);

#endif
