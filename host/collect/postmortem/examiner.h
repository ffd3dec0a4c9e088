/* Puts what is known of a transputer into words, and gives that to its region as places. */
#ifndef HOST_COLLECT_POSTMORTEM_EXAMINER_H
#define HOST_COLLECT_POSTMORTEM_EXAMINER_H

#include "base/id_map.h"
#include "host/collect/region/places.h"
#include "host/collect/region/postmortem.h"
#include "host/collect/symbols/inmos/program.h"

struct examiner {
    struct inmos_program *program; /* NULL if the places stay addresses */
    struct postmortem found;
    struct places places;
    struct stack_table stacks;
    struct names texts;
    struct id_map entries;      /* of the profile, by stack */
    ARRAY(uint32_t) workspaces; /* of the processes that were found */
    bool may_miss_uses;         /* some of their code could not be followed */
    bool failed;                /* memory ran out */
};

/* It must stay where it is until it is closed. */
void examiner_open(struct examiner *examiner, struct inmos_program *program);

/* Adds the places to the bytes, which are marked as failed if memory has run out. */
void examiner_close(struct examiner *examiner, const struct region_header *header,
                    struct buffer *bytes);

/* Adds to the profile, and gives the entry. The address is 0 for work at high priority that no
 * sample could place. */
uint32_t examiner_add_work(struct examiner *examiner, uint32_t address, uint64_t weight);

/* Adds the profile and the wakes that the monitor on the chip has kept, if it has any. */
void examiner_add_samples(struct examiner *examiner, const struct region *region);

#endif
