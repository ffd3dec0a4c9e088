/* The names and colours in the .pcf and .row files beside a Paraver trace. */
#ifndef HOST_FORMATS_IMPORT_PARAVER_LABELS_H
#define HOST_FORMATS_IMPORT_PARAVER_LABELS_H

#include "base/error.h"
#include "base/names.h"

/* The lists of labels. From LIST_FIRST_VALUES on, there is one for each VALUES section. */
enum { LIST_STATES = 1, LIST_TYPES, LIST_THREADS, LIST_FIRST_VALUES };

struct label {
    uint64_t list, number;
    const char *text;   /* empty if there is none */
    uint32_t colour;    /* of a state, or NET_NONE */
    uint32_t values;    /* a type's list, or 0 */
    uint32_t precision; /* a type's decimal places */
    uint32_t use;       /* the caller's cached value for the label, or 0 */
};

struct labels {
    ARRAY(struct label) all;
    struct hash_table index;
    struct names texts;
    struct label spare;
    bool failed; /* memory ran out; it stays set */
};

/* Both files may be absent, and a defect in either is only a warning. */
void labels_load(struct labels *labels, const char *trace_path, size_t thread_count,
                 const struct warnings *warnings);
void labels_free(struct labels *labels);

/* Adds the label if it is new. Never NULL, and valid until the next call. */
struct label *labels_at(struct labels *labels, uint64_t list, uint64_t number);

#endif
