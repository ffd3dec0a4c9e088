/* Runs a script, as the configurer does, to find the hardware that it describes.
 * A declaration that cannot be worked out gives its names an unknown value, which holds the reason.
 * So a mistake, a missing file or something unsupported matters only if the network needs it. */
#ifndef NETDESC_INMOS_OCCAM_INTERPRETER_H
#define NETDESC_INMOS_OCCAM_INTERPRETER_H

#include "netdesc/inmos/occam/script.h"

#define NO_LINE SIZE_MAX

/* The table that an instrumented memsize subtracts from. */
#define OCCAM_RESERVES "vpmt.reserves"

enum occam_kind {
    OCCAM_UNKNOWN,
    OCCAM_NUMBER,
    OCCAM_BOOL,
    OCCAM_ARRAY,
    OCCAM_NODE,
    OCCAM_EDGE,
    OCCAM_ARC
};

struct occam_value {
    int64_t number; /* or a part; an array's first cell; the token of an unknown's error */
    uint32_t
        count; /* of an array; an edge's link in its part; the spelling of an unknown's reason */
    uint8_t kind;
    uint8_t bits; /* of a number */
    uint8_t rank; /* of an array */
};

struct occam_binding {
    uint32_t spelling;
    size_t hidden; /* the binding that this one hides, plus 1 */
    struct occam_value value;
};

/* A declared NODE, EDGE or ARC. A node is physical if the NETWORK sets or connects it. */
struct occam_part {
    const struct occam_token *declared;
    struct occam_value whole; /* all that was declared under that name */
    uint32_t index;           /* in the whole, counting along the last subscript first */
    uint32_t id;              /* in the net, or NET_NONE */
    const char *type;
    const struct occam_token *memsize; /* where its expression begins */
    int64_t memory, reserve;
    uint32_t mapped_onto; /* the part that a logical node is on, or 0 */
    uint8_t links_in_use; /* a bit for each */
    bool is_node, is_physical;
};

/* A node's `reserved`, or one of its locations. */
struct occam_address {
    const struct occam_token *name;
    size_t part;
    int64_t number;
    bool is_known;
};

struct occam_scope {
    size_t bindings, cells;
};

struct interpreter {
    struct script script;
    const struct warnings *warnings;

    const struct occam_token *token; /* the next to read */
    unsigned depth;
    uint64_t steps;
    uint64_t repeats; /* the product of the counts of the replicators round this, up to any IF */

    ARRAY(struct occam_binding) bindings;
    size_t *visible; /* by spelling: a binding, plus 1 */
    ARRAY(struct occam_value) cells;
    size_t kept_cells; /* so many cells outlast their scope */

    ARRAY(struct occam_part) parts; /* HOST is the first */
    ARRAY(struct net_wire) wires;   /* between parts */
    struct net_end host;

    size_t network, config;                /* lines, or NO_LINE */
    size_t process;                        /* the line of CONFIG's outermost process, or NO_LINE */
    ARRAY(struct occam_binding) in_config; /* the names that this process sees, innermost first */
    const struct occam_token *missing;     /* the name of the first missing file ... */
    size_t missing_count;                  /* ... of so many */
    ARRAY(struct occam_address) addresses;
    bool reorders; /* some node has an order or a location */
    bool is_mapping;

    struct {
        const struct occam_token *at;
        char text[512];
        bool is_fatal; /* a limit, which holds whether or not the network needs the rest */
    } error;
};

/* interpreter.c: errors, tokens and names. */
void interp_set_error(struct interpreter *interp, const struct occam_token *at, const char *format,
                      ...) PRINTF_LIKE(3);
void interp_set_expected(struct interpreter *interp, const char *what);
#define interp_fail(interp, at, ...) (interp_set_error(interp, at, __VA_ARGS__), false)
#define interp_expected(interp, what) (interp_set_expected(interp, what), false)
#define interp_stop(interp, ...)                                                                   \
    ((interp)->error.is_fatal = true, interp_fail(interp, (interp)->token, __VA_ARGS__))
#define interp_no_memory(interp)                                                                   \
    interp_stop(interp, "out of memory; close other programs or use a smaller input")

const struct source *interp_source(const struct interpreter *interp,
                                   const struct occam_token *token);
void interp_report(const struct interpreter *interp, struct error *error);
void interp_free(struct interpreter *interp);

bool interp_spend(struct interpreter *interp, uint64_t steps);
bool interp_go_to(struct interpreter *interp, size_t line);

/* Goes a level deeper. If that succeeds, the caller comes back with `depth--`. */
bool interp_nest(struct interpreter *interp);

bool interp_take(struct interpreter *interp, const char *text);
bool interp_expect(struct interpreter *interp, const char *text);
bool interp_expect_end(struct interpreter *interp);

/* The next token outside brackets that is in `stops`, closes a bracket, or ends the line. */
const struct occam_token *occam_skip_to(const struct occam_token *token, const char *const *stops);

bool interp_bind(struct interpreter *interp, uint32_t spelling, struct occam_value value);
const struct occam_value *interp_find(const struct interpreter *interp, uint32_t spelling);
struct occam_scope interp_scope(const struct interpreter *interp);
void interp_leave(struct interpreter *interp, struct occam_scope scope);

/* Adds `count` cells, for the caller to fill. */
bool interp_new_array(struct interpreter *interp, size_t count, struct occam_value *array);

static inline struct occam_value *interp_cell(const struct interpreter *interp,
                                              struct occam_value array, size_t index)
{
    return &interp->cells.items[(size_t)array.number + index];
}

static inline struct occam_value occam_int(int64_t number)
{
    return (struct occam_value){.number = number, .kind = OCCAM_NUMBER, .bits = 32};
}

/* operators.c. Each of the last three changes `value`. */
unsigned occam_type_bits(const struct occam_token *token); /* 1 for BOOL; 0 if it is no such type */
bool occam_is_dyadic(const struct occam_token *token);
int64_t occam_wrap(uint64_t number, unsigned bits);
bool occam_convert(struct interpreter *interp, const struct occam_token *type,
                   struct occam_value *value);
bool occam_monadic(struct interpreter *interp, const struct occam_token *sign,
                   struct occam_value *value);
bool occam_dyadic(struct interpreter *interp, const struct occam_token *sign,
                  struct occam_value *value, struct occam_value right);

/* expression.c */
bool occam_expression(struct interpreter *interp, struct occam_value *value);
bool occam_expression_of(struct interpreter *interp, enum occam_kind kind,
                         struct occam_value *value);

/* declarations.c */
bool occam_predefine(struct interpreter *interp);
bool occam_is_declaration(const struct interpreter *interp, size_t line);
bool occam_declare(struct interpreter *interp, size_t line);

/* Its name with subscripts, such as "grid[1][2]". */
struct occam_name {
    char text[256];
};
struct occam_name occam_part_name(const struct interpreter *interp, size_t index);

/* hardware.c. Each starts after its keyword. */
bool occam_set(struct interpreter *interp);
bool occam_connect(struct interpreter *interp);
bool occam_map(struct interpreter *interp);

/* In a memsize that reads "(size) - vpmt.reserves[...]", the minus sign; otherwise NULL. */
const struct occam_token *occam_find_reserve(const struct occam_token *memsize);

/* statements.c */
bool occam_run(struct interpreter *interp);

/* load.c. The first fills a zeroed interpreter, and the second an empty net from that. */
bool occam_read(struct interpreter *interp, const struct source *source,
                const struct net_options *options, struct error *error);
bool occam_build(struct interpreter *interp, struct net *net, struct error *error);

/* What a file was instrumented with, under the names below; `fallback` if it was not. */
int64_t occam_setting(const struct interpreter *interp, const char *name, int64_t fallback);
#define OCCAM_WANTED "vpmt.wanted"
#define OCCAM_STOP_MODE "vpmt.stop.mode"
#define OCCAM_PERIOD "vpmt.period.us"
#define OCCAM_HALT_AFTER "vpmt.halt.after.ms"

#endif
