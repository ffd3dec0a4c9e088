/* Finds the map of a network's program, and says what is lost without it. */
#ifndef HOST_COLLECT_POSTMORTEM_MAPS_H
#define HOST_COLLECT_POSTMORTEM_MAPS_H

#include "host/collect/postmortem/examiner.h"

/* Set those of the first four that there are, and leave the rest as zeros. */
struct maps {
    const char *path;                 /* that the user gave */
    const char *boot_path, *net_path; /* or else it has the name of one of these, with ".map" */
    const struct warnings *warnings;
    struct inmos_build *build;
    bool has_looked;
    char *found;
    size_t unnamed_count; /* of nodes that would have needed it */
    struct error first_unnamed;
    bool is_unlisted; /* the map has no processor for that one */
};

/* Checks a map that the user gave. */
bool maps_open(struct maps *maps, struct error *error);

/* NULL if no map is of what the node's memory holds. A map of one processor is the root's, whatever
 * they are called. */
struct inmos_program *maps_find(struct maps *maps, const char *node, bool is_root,
                                const struct inmos_memory *memory);

/* Call it before the examiner is closed. */
void maps_note_use(struct maps *maps, const char *node, const struct examiner *examiner);

/* Warns of the nodes whose places stay addresses. Closing it again does nothing. */
void maps_close(struct maps *maps);

#endif
