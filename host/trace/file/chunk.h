/* The outer layer of a .vpmt file: a header, checksummed chunks, and a chunk that marks the end. */
#ifndef HOST_TRACE_FILE_CHUNK_H
#define HOST_TRACE_FILE_CHUNK_H

#include "base/array.h"
#include "host/trace/file/bytes.h"

#include <stdio.h>

#define FILE_VERSION 1U
#define FILE_HEADER_SIZE 16
#define CHUNK_HEADER_SIZE 16

/* A chunk is closed once it is this large, so that damage costs little. */
#define CHUNK_FULL_SIZE 49152

enum chunk_kind {
    CHUNK_END,
    CHUNK_RUN,
    CHUNK_NODES,
    CHUNK_WIRES,
    CHUNK_STATES,
    CHUNK_NOTES,
    CHUNK_TEXTS,
    CHUNK_PROCESSOR,
    CHUNK_LINKS, /* of bank 0 */
    CHUNK_EVENTS,
    CHUNK_PEAKS,
    CHUNK_MORE_TRACKS, /* the rest, in the order of enum track */
    CHUNK_BUSES = CHUNK_MORE_TRACKS + 15,
    CHUNK_TURNS,
    CHUNK_TASK_EVENTS,
    CHUNK_FRAMES,
    CHUNK_STACKS,
    CHUNK_GROUPS,
    CHUNK_MEMBERS,
    CHUNK_TOTALS,
    CHUNK_MISUSES,
};

/* The number that holds a task event's kind has these above it. */
enum { TASK_EVENT_HAS_VALUE = 16, TASK_EVENT_TASK_SHIFT = 5 };

struct chunk {
    enum chunk_kind kind;
    uint32_t number; /* its node, or the index of its first record */
    struct input body;
};

struct chunk_output {
    FILE *stream; /* or NULL, to keep the chunks in `held` */
    struct buffer held;
    uint64_t size;
    struct buffer body;    /* of the next chunk */
    uint32_t record_count; /* in the body */
    int cause;             /* errno of the first failure, or 0 */
};

void chunk_begin_file(struct chunk_output *output);

/* Writes the body, and empties it. */
void chunk_write(struct chunk_output *output, enum chunk_kind kind, uint32_t number);

/* Moves record number `index` into the body, and writes that when it is full or `is_last`. */
void chunk_write_record(struct chunk_output *output, enum chunk_kind kind, struct buffer *fields,
                        size_t index, bool is_last);

/* Moves the chunks that another output holds into this one. */
void chunk_write_held(struct chunk_output *output, struct chunk_output *other);

void chunk_end_file(struct chunk_output *output);

struct chunk_list {
    ARRAY(struct chunk) whole; /* in the file's order; free its items */
    bool is_damaged, has_end;
};

/* False if the bytes are no .vpmt file that we can read. */
bool chunk_scan(const uint8_t *bytes, size_t size, const char *name, struct chunk_list *list,
                struct error *error);

#endif
