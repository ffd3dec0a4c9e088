/* What the sources have brought in, before it is decoded. */
#ifndef HOST_COLLECT_SOURCES_RAW_REGIONS_H
#define HOST_COLLECT_SOURCES_RAW_REGIONS_H

#include "base/file.h"
#include "host/collect/region/region.h"
#include "netdesc/formats/load.h"

/* A node that a source knows of, but could not read. */
struct loss {
    uint32_t id;
    const char *reason;
};

enum trace_result {
    TRACE_NOT_WRITTEN,
    TRACE_WRITTEN, /* but it is partial, or went down a pipe */
    TRACE_STORED_WHOLE
};

/* What a source still has to do once it is known whether the trace is safely written. */
struct followup {
    void (*run)(void *context, enum trace_result result);
    void *context;
};

struct raw_regions {
    ARRAY(struct region) regions;
    ARRAY(struct loss) losses;
    ARRAY(struct mapping) mappings; /* what the regions' bytes lie in */
    ARRAY(void *) copies;           /* or these, from malloc() */
    ARRAY(struct followup) followups;
    ARRAY(const char *) notes;  /* for whoever reads the trace later */
    size_t unreadable_count;    /* regions that were found, and warned of */
    struct net_options reading; /* for raw_regions_describe() */
    struct net net;
    bool has_net;
    bool follows_wires; /* the sources know each node by its wiring, and need no ids */
    bool skips_layout;  /* nobody will draw the run, and laying it out takes long */
    bool is_partial;    /* something was lost, but it is not known of which node */
    const struct warnings *warnings;
    struct names texts;
    bool failed; /* memory ran out; it stays set, and raw_regions_check() reports it */
};

void raw_regions_init(struct raw_regions *raw, const struct warnings *warnings);
void raw_regions_free(struct raw_regions *raw);
bool raw_regions_check(const struct raw_regions *raw, struct error *error);

/* Runs the followups, once. raw_regions_free() runs any that are left, with TRACE_NOT_WRITTEN. */
void raw_regions_conclude(struct raw_regions *raw, enum trace_result result);

/* Zeroed bytes that last as long as `raw`, or NULL with `failed` set. */
uint8_t *raw_regions_allocate(struct raw_regions *raw, size_t size);

/* Takes the regions in the bytes, which must be aligned to 4 and outlive `raw`. Of those
 * that overlap or share an id, it takes the one that is shown to be current, or else none. */
bool raw_regions_scan(struct raw_regions *raw, const uint8_t *bytes, size_t size, const char *name,
                      struct error *error);

/* Gives the region a copy of the bytes, unless there are none, and frees them. */
void raw_regions_give_places(struct raw_regions *raw, struct region *region, struct buffer *bytes);

void raw_regions_lose(struct raw_regions *raw, uint32_t id, const char *reason);

/* Keeps a sentence for the trace's notes. It prints nothing. */
void raw_regions_note(struct raw_regions *raw, const char *note);

/* Warns, and keeps the same sentence as a note. */
void raw_regions_warn(struct raw_regions *raw, const char *format, ...) PRINTF_LIKE(2);

/* What to call the node with that config. */
struct region_text raw_regions_name(const struct raw_regions *raw,
                                    const struct vpmt_config *config);

/* Does nothing if there is a description already. */
bool raw_regions_describe(struct raw_regions *raw, const char *path, struct error *error);

#endif
