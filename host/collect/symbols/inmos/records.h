/* What a module's debugging records say of its procedures, lines and variables. Procedures and
 * variables are numbered from 1, and 0 is none. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_RECORDS_H
#define HOST_COLLECT_SYMBOLS_INMOS_RECORDS_H

#include "base/id_map.h"
#include "base/names.h"
#include "host/collect/symbols/inmos/entries.h"

struct inmos_procedure {
    const char *name; /* or NULL */
    uint32_t line;
    uint32_t start, last_mark; /* no record says where its last statement ends */
};

/* Where a statement's code begins. */
struct inmos_mark {
    uint32_t offset, procedure;
    uint32_t line; /* or 0 */
    const char *file;
    uint32_t variable; /* the last that is in scope */
    uint64_t rank;     /* of those at one offset, the highest has the code */
};

enum inmos_access {
    ACCESS_CONSTANT = 1,
    ACCESS_IN_WORKSPACE,
    ACCESS_FROM_WORKSPACE, /* through a pointer there */
    ACCESS_PLACED,
    ACCESS_IN_STATIC = 6,
    ACCESS_FROM_STATIC
};

struct inmos_variable {
    const char *name;
    uint32_t previous; /* in scope with it */
    uint32_t procedure;
    uint32_t level, depth; /* of its workspace, as flow.h counts them */
    uint32_t type, access, offset;
    uint32_t first_dimension, dimension_count;
};

enum inmos_type_kind {
    TYPE_CHANNEL = 0,
    TYPE_CHANNEL_POINTER = 13,
    TYPE_ARRAY = 30,
    TYPE_POINTER,
    TYPE_STRUCT = 33,
    TYPE_UNION,
    TYPE_ALIAS,
    TYPE_QUALIFIED
};

struct inmos_type {
    uint32_t kind;
    uint32_t base;  /* a type; but the size of a struct or union */
    uint32_t count; /* of elements or members */
    uint32_t first_member;
};

struct inmos_member {
    const char *name;
    uint32_t type, offset;
};

struct inmos_records {
    ARRAY(struct inmos_procedure) procedures;
    ARRAY(struct inmos_mark) marks; /* sorted */
    ARRAY(struct inmos_variable) variables;
    ARRAY(struct inmos_dimension) dimensions;
    ARRAY(struct inmos_type) types;
    ARRAY(struct inmos_member) members;
    struct id_map type_numbers; /* gives an index of `types`; built-in types are not there */
};

/* Leaves none at all if they are damaged, or memory runs out. Lines and variables are kept only
 * if `wants_source`. */
void inmos_records_read(struct inmos_records *records, const struct tcoff_module *module,
                        bool wants_source, struct names *texts);
void inmos_records_free(struct inmos_records *records);

/* The last at or before the offset, or NULL. */
const struct inmos_mark *inmos_records_mark(const struct inmos_records *records, uint32_t offset);

#endif
