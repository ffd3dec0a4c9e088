/* What the sources have brought in, before it is decoded. */
#ifndef HOST_COLLECT_SOURCES_RAW_REGIONS_H
#define HOST_COLLECT_SOURCES_RAW_REGIONS_H

#include "base/file.h"
#include "host/collect/sources/region.h"
#include "netdesc/formats/load.h"

/* A node that a source knows of, but could not read. */
struct loss {
    uint32_t id;
    const char *reason;
};

/* What a source still has to do once it is known whether the trace is safely written. */
struct sequel {
    void (*run)(void *context, bool is_written);
    void *context;
};

struct harvest {
    ARRAY(struct region) regions;
    ARRAY(struct loss) losses;
    ARRAY(struct mapping) mappings; /* what the regions' bytes lie in */
    ARRAY(void *) copies;           /* or these, from malloc() */
    ARRAY(struct sequel) sequels;
    ARRAY(const char *) notes;  /* for whoever reads the trace later */
    size_t unreadable_count;    /* regions that were found, and warned of */
    struct net_options reading; /* for harvest_describe() */
    struct net net;
    bool has_net;
    bool follows_wires; /* the sources know each node by its place, and need no ids */
    bool is_partial;    /* something was lost that no node can be named for */
    const struct warnings *warnings;
    struct names texts;
};

void harvest_init(struct harvest *harvest, const struct warnings *warnings);
void harvest_free(struct harvest *harvest);

/* Runs the sequels, once. harvest_free() runs any that are left, with `is_written` false. */
void harvest_conclude(struct harvest *harvest, bool is_written);

/* Zeroed bytes that last as long as the harvest, or NULL. */
uint8_t *harvest_allocate(struct harvest *harvest, size_t size);

/* Takes the regions in the bytes, which must be aligned to 4 and outlive the harvest. Of those that
 * overlap or share an id, it takes the one that is shown to be current, or else none. */
bool harvest_scan(struct harvest *harvest, const uint8_t *bytes, size_t size, const char *name,
                  struct error *error);

bool harvest_lose(struct harvest *harvest, uint32_t id, const char *reason, struct error *error);

/* Keeps a sentence for the trace's notes. It prints nothing. */
bool harvest_note(struct harvest *harvest, const char *note, struct error *error);

/* Warns, and keeps the same sentence as a note. */
void harvest_warn(struct harvest *harvest, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What to call the node with that config. */
struct region_text harvest_name(const struct harvest *harvest, const struct vpmt_config *config);

/* Does nothing if the harvest already has a description. */
bool harvest_describe(struct harvest *harvest, const char *path, struct error *error);

#endif
