/* Parses a .vef: what each task sends, and what must happen first. The file holds only delays. */
#ifndef HOST_FORMATS_IMPORT_VEF_SCRIPT_H
#define HOST_FORMATS_IMPORT_VEF_SCRIPT_H

#include "base/id_map.h"
#include "base/progress.h"
#include "host/formats/import/builder.h"

enum dependency { AFTER_NOTHING, AFTER_SEND, AFTER_RECEIVE, AFTER_COLLECTIVE };

/* A message, or one task's part in a collective. */
struct step {
    uint32_t line, task;
    bool is_collective;
    enum dependency dependency;
    uint32_t target;    /* the receiver, or a collective */
    uint32_t operation; /* of a collective */
    uint32_t next;      /* the task's next step, or ID_ABSENT */
    int64_t awaited;    /* an id in the file */
    int64_t delay_ns, bytes;
};

struct communicator {
    size_t first, count; /* in `members` */
};

/* One collective operation. */
struct collective {
    uint32_t id, comm;
    int64_t most_bytes;
};

struct script {
    uint32_t task_count;
    bool is_cut;
    ARRAY(struct step) steps;
    ARRAY(struct communicator) comms;
    ARRAY(uint32_t) members;
    ARRAY(struct collective) collectives;
    struct id_map messages; /* to steps */
    struct id_map parts;    /* to steps, from id_pair(task, a collective's id) */
};

static inline uint64_t id_pair(uint32_t first, uint32_t second)
{
    return (uint64_t)first << 32 | second;
}

/* Notes go to the builder. Call vef_script_free() whatever the result. */
bool vef_script_read(struct script *script, const char *path, struct trace_builder *builder,
                     struct progress *progress, struct error *error);
void vef_script_free(struct script *script);

#endif
