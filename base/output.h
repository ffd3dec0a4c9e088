/* Files that appear whole or not at all: written with no name, or under another, then renamed. */
#ifndef BASE_OUTPUT_H
#define BASE_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct output {
    FILE *stream; /* write here; output_commit() notices any failed write */
    char *path, *temporary;
    char *handle; /* the /proc path of a temporary file that has no name yet */
};

/* "-" is standard output. A device or a pipe is written directly. */
bool output_open(struct output *output, const char *path, struct error *error);

/* A path at which another program can write the output. */
const char *output_writable_path(const struct output *output);

/* For files that go together: once each is flushed, no commit can run out of room. */
bool output_flush(const struct output *output, struct error *error);

/* Each closes the output. A failed commit leaves the old file as it was. It also fails if a file
 * that we have mapped has changed, since the output may stem from that. */
bool output_commit(struct output *output, struct error *error);
void output_abandon(struct output *output);

#define OUTPUT_KEPT "the earlier %s may be the only copy of its run, so it is kept as %s"

/* Commits an output that has a temporary file. The old file is renamed with the first free number,
 * as in night.1.vpmt, and a warning says so. */
bool output_commit_keeping(struct output *output, const char *extension,
                           const struct warnings *warnings, struct error *error);

bool output_write_file(const char *path, const void *data, size_t size, struct error *error);

struct output_kind {
    const char *extension, *signature;
};

#define OUTPUT_TRACE (&(const struct output_kind){".vpmt", "\x89VPMT"})
#define OUTPUT_PICTURE (&(const struct output_kind){".png", "\x89PNG"})

/* By its first bytes. */
bool output_is_kind(const char *path, const struct output_kind *kind);

/* Fails if the path holds something else, by both its name and its first bytes. That protects every
 * input, even one that only a compiler reads, from a slip such as `-o worker.c`. */
bool output_check_kind(const char *path, const struct output_kind *kind, struct error *error);

#endif
