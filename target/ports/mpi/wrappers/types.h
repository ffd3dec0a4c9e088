/* The size and the signature of each datatype. */
#ifndef VPMT_MPI_WRAPPERS_TYPES_H
#define VPMT_MPI_WRAPPERS_TYPES_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* A hash of a list of basic types, from which that of two lists in a row follows. */
struct type_list {
    uint64_t hash, shift;
};

/* Equal types are one, and last for ever. */
struct type {
    uint64_t size;
    uint32_t signature; /* of any amount of it; above VPMT_LAST_BASIC_SIGNATURE if that varies */
    bool is_basic;
    struct type_list list;
    char name[32]; /* of its one basic type; or empty */
};

/* One that cannot be read, such as a null type, has no size and matches any other. */
const struct type *type_of(MPI_Datatype handle);

/* Of that many bytes of the type. */
uint32_t type_signature(const struct type *type, uint64_t bytes);

/* Its handle is about to be freed. This takes the lock by itself. */
void types_forget(const MPI_Datatype *handle);

#endif
