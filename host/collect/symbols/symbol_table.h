/* The functions of an ELF file by address, for code that has no debugging information. */
#ifndef HOST_COLLECT_SYMBOLS_SYMBOL_TABLE_H
#define HOST_COLLECT_SYMBOLS_SYMBOL_TABLE_H

#include "base/array.h"

#include <elfutils/libdwfl.h>

struct symbol {
    uint64_t start, size;
    const char *name; /* it lasts as the module does */
    bool is_local;
};

typedef ARRAY(struct symbol) symbol_list;

/* Set `module`, which may be NULL, and leave the rest as zeros. It is read when it is first asked,
 * and what memory does not allow is left out. */
struct symbol_table {
    Dwfl_Module *module;
    bool is_read;
    symbol_list functions, labels; /* the second have no size, as often from an assembler */
};

/* The function that covers the address, or else a label up to two bytes before it; or NULL. The
 * nearest symbol will not do, since a stripped library keeps only those that it exports. */
const struct symbol *symbol_table_find(struct symbol_table *table, uint64_t address);

void symbol_table_free(struct symbol_table *table);

#endif
