/* The variable of a C or C++ program that holds an address, from DWARF. */
#ifndef HOST_COLLECT_SYMBOLS_VARIABLES_H
#define HOST_COLLECT_SYMBOLS_VARIABLES_H

#include "host/collect/symbols/scopes.h"

/* With no frame, `place` is a static address. Otherwise it counts from the stack pointer. */
struct data_address {
    uint32_t place, frame_bytes;
};

struct variable {
    const char *name; /* NULL if none was found. The texts last as the index does */
    uint64_t bytes, offset;
    /* If it is a number, or an array of them: */
    const char *type_name;
    uint32_t encoding, element_bytes; /* the first is a DW_ATE_ constant; or else 0 */
};

/* Among those of the function at `code`, and of its file. None is found if several lie there. */
struct variable scope_find_variable(struct scope_index *index, Dwarf_Addr code,
                                    struct data_address data);

#endif
