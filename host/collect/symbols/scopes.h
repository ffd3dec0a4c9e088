/* The function at an address, and those that are inlined there, from DWARF. */
#ifndef HOST_COLLECT_SYMBOLS_SCOPES_H
#define HOST_COLLECT_SYMBOLS_SCOPES_H

#include "base/id_map.h"
#include "base/names.h"

#include <elfutils/libdwfl.h>

#define MOST_INLINED 32U

struct source_line {
    const char *path; /* NULL if it is not known */
    int number;
};

/* One function at an address, and the line in it. */
struct scope {
    Dwarf_Die entry;
    struct source_line line;
};

/* The outermost first. Those that are inlined more deeply count as their caller's. */
struct scopes {
    struct scope items[MOST_INLINED];
    size_t count;
    Dwarf_Addr offset; /* of the address in the first one's code */
};

typedef ARRAY(struct code_range) code_ranges;

struct scope_index {
    Dwarf_Addr bias;
    ARRAY(struct unit) units;
    code_ranges ranges;    /* of the units, by address */
    struct id_map numbers; /* by a function's entry, that of its qualified name */
    struct names names;
};

/* `module` may be NULL. What memory does not allow is left out. */
void scope_index_open(struct scope_index *index, Dwfl_Module *module);
void scope_index_close(struct scope_index *index);

/* Code with lines and no function, as from an assembler, has one scope with no entry. */
void scopes_find(struct scopes *scopes, struct scope_index *index, Dwarf_Addr address);

/* As the source spells it, after any classes and namespaces; or NULL. It lasts as the index does.
 */
const char *scope_name(struct scope_index *index, Dwarf_Die *entry);

#endif
