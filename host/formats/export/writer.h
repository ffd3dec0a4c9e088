/* What a format provides to be a row of the table in export.c, and what the writers share. */
#ifndef HOST_FORMATS_EXPORT_WRITER_H
#define HOST_FORMATS_EXPORT_WRITER_H

#include "base/text.h"
#include "host/trace/trace.h"

struct destination {
    const char *path;
    const char *source_path; /* of the trace; no file of that may be replaced */
    const struct warnings *warnings;
    const struct reader *source_reader; /* NULL for a .vpmt */
    bool by_node, by_task;              /* folded stacks begin with these names */
};

struct writer {
    const char *summary;
    const char *extensions[2];

    /* One of these two. A failed write to the stream is the caller's to notice. */
    bool (*write)(const struct trace *trace, FILE *stream, struct error *error);
    bool (*write_files)(const struct trace *trace, const struct destination *destination,
                        struct error *error);
};

extern const struct writer paraver_writer, chrome_writer, csv_writer, folded_writer;

struct span_name {
    char links[TRACK_LANES * sizeof "awaits bus 31, "];
};

/* "running", a state's name, "out 0, in 2", "holds bus 4" and so on. It may point into `room`. */
const char *export_span_name(const struct run *run, enum track track, uint32_t value,
                             struct span_name *room);

const char *export_kind_name(enum event_kind kind);

/* A node's name, "host", or empty. */
const char *export_peer_name(const struct run *run, uint32_t peer);

/* "processor", "links", "links 4-7", "buses on links 0-3" and so on. */
struct phrase export_track_name(enum track track);

/* A bit for each of the node's link tracks and bus tracks of which anything is known. */
uint32_t export_link_tracks(const struct trace *trace, uint32_t node);

struct lane_event {
    struct event event;
    size_t order;
    uint32_t lane;
};

typedef ARRAY(struct lane_event) lane_events;

#define KIND_BIT(kind) (1U << (kind))

/* Fills `events` with a node's events of those kinds, by start, each in the first lane that is
 * free then. False if memory runs out. */
bool export_assign_lanes(lane_events *events, const struct trace *trace, uint32_t node,
                         unsigned kinds);

#endif
