/* Reads one module of a TCOFF file: an object file, a library or a linked unit. */
#ifndef HOST_COLLECT_SYMBOLS_INMOS_TCOFF_H
#define HOST_COLLECT_SYMBOLS_INMOS_TCOFF_H

#include "base/array.h"
#include "base/buffer.h"

#include <stdint.h>

/* Part of a file. */
struct tcoff_bytes {
    const uint8_t *at;
    size_t size;
};

struct tcoff_symbol {
    struct tcoff_bytes name;
    uint32_t offset; /* in the text */
};

/* It points into the file. */
struct tcoff_module {
    struct buffer text;
    struct buffer is_patched; /* for each byte of the text: the linker decides it */
    ARRAY(struct tcoff_symbol) exports;
    ARRAY(struct tcoff_bytes) records; /* for debugging */
    struct tcoff_bytes listing;        /* of a linked unit's modules */
    struct tcoff_symbol entry;         /* a linked unit's; its name is empty in other modules */
    size_t bytes_read;
};

/* False if no whole module starts at `offset`, its text is longer than `most_text`, or memory runs
 * out. Free the module either way. */
bool tcoff_read(struct tcoff_bytes file, size_t offset, uint32_t most_text,
                struct tcoff_module *module);
void tcoff_free(struct tcoff_module *module);

/* Whether linking the module could have given these bytes. */
bool tcoff_matches(const struct tcoff_module *module, const uint8_t *linked, uint32_t size);

#endif
