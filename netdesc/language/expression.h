/* Arithmetic, and the names that `let` and `for` give to numbers. */
#ifndef NETDESC_LANGUAGE_EXPRESSION_H
#define NETDESC_LANGUAGE_EXPRESSION_H

#include "base/array.h"
#include "netdesc/language/scanner.h"

#include <stdint.h>

struct variable {
    const char *name;
    int64_t value;
    bool is_counter; /* of a loop, or computed from one */
    bool is_size;    /* written with K, M or G, which stand for powers of 1,024 */
};

typedef ARRAY(struct variable) variable_stack;

/* The one spelled so, or else the latest that differs only in letter case, or NULL. */
const struct variable *variables_find(const variable_stack *variables, const char *name);

/* What is expected decides which units and fractions are allowed. */
enum value_kind {
    VALUE_WHOLE,
    VALUE_ROWS, /* whole, and ended by the x of ROWSxCOLUMNS */
    VALUE_LINK, /* whole, and with no unit: the b in "a.1 b.0" is not for bytes */
    VALUE_SIZE,
    VALUE_RATE,
    VALUE_TIME,
    VALUE_PPM,
    VALUE_REAL
};

struct value {
    long double real;
    int64_t whole; /* rounded */
    bool has_unit, uses_counter;
};

bool expression_read(struct scanner *scanner, const variable_stack *variables, enum value_kind kind,
                     struct value *value);

#endif
