/* An archive's global definitions. They may come in any order, and more than once. */
#ifndef HOST_FORMATS_IMPORT_OTF2_DEFINITIONS_H
#define HOST_FORMATS_IMPORT_OTF2_DEFINITIONS_H

#include "base/id_map.h"
#include "host/formats/import/builder.h"

#include <otf2/otf2.h>

struct location {
    uint64_t id;
    uint32_t name, group;
    bool is_metric; /* it only measures, so its counters go to its process */
    uint32_t node;
    uint32_t process; /* the node of the first thread in its group */
};

struct region {
    uint32_t name; /* a string's id; once used, a number in the run's texts */
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    uint32_t state; /* 0 until it is used */
    bool is_mpi;
};

struct group {
    OTF2_Paradigm paradigm;
    bool is_self, has_global_ranks;
    size_t first, count; /* in `members` */
};

struct communicator {
    uint32_t groups[2];            /* the second only for an intercommunicator */
    uint32_t caller, remote_group; /* the last look-up in an intercommunicator */
};

struct definitions {
    struct trace_builder *builder;
    uint64_t ticks_per_second, first_tick;
    struct names texts;
    ARRAY(struct location) locations;
    ARRAY(struct region) regions;
    ARRAY(struct group) groups;
    ARRAY(struct communicator) communicators;
    ARRAY(uint64_t) members;

    /* From ids to indices in the above. */
    struct id_map text_ids, location_ids, region_ids, group_ids, communicator_ids;
    struct id_map worlds;         /* a paradigm's group of all its locations */
    struct id_map metric_classes; /* a group of metric members */

    struct id_map process_names, metric_names; /* to strings' ids */
    struct id_map metric_instances;            /* to classes' ids */
    struct id_map contexts;                    /* to regions' ids */
    struct id_map states;                      /* from the run's texts */
};

void definitions_listen(OTF2_GlobalDefReaderCallbacks *callbacks);
void definitions_free(struct definitions *all);

/* Once all are read: gives each location its node. */
bool definitions_add_nodes(struct definitions *all, struct error *error);

/* Adds its state to the builder. A region that was never defined is named by its id. */
struct region definitions_region(struct definitions *all, uint32_t id);

/* The process that has this rank in that communicator, as `caller` sees it; or NET_NONE. */
uint32_t definitions_process(struct definitions *all, uint32_t id, uint32_t rank, uint32_t caller);

/* The name of one of a metric's values, as a number in the run's texts. */
uint32_t definitions_counter(struct definitions *all, uint32_t metric, size_t index);

#endif
