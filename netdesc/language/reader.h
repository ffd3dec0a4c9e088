/* What the parts of the .net reader share. Each statement takes effect as it is read. */
#ifndef NETDESC_LANGUAGE_READER_H
#define NETDESC_LANGUAGE_READER_H

#include "base/any_case.h"
#include "netdesc/includes.h"
#include "netdesc/language/expression.h"
#include "netdesc/settings_pool.h"

struct source_position {
    const struct source *source; /* NULL for none */
    const char *at;
};

/* The nodes of one array or shape. */
struct group {
    uint32_t first, count;
};

/* What the lines that name one bus have said so far. */
struct bus_lines {
    struct source_position first;
    bool has_speed, has_latency;
};

/* The KEY=VALUE pairs of the present statement. */
struct keys {
    unsigned given; /* a bit for each row of the table; a node's values are in reader->given */
    bool has_position, changes_fit, has_speed, has_latency;
    struct net_position position;
    struct net_wire wire;
    struct net_monitor monitor;
};

struct reader {
    struct scanner scanner;
    struct net *net;
    const struct net_options *options;
    const struct source *top;
    struct includes includes;
    uint64_t steps, repeats; /* steps so far; and the product of the loop counts round this */
    unsigned depth;

    variable_stack variables;
    struct names declared, warned, typed_programs;
    ARRAY(const char *) programs; /* what each of typed_programs leads to */
    struct names group_names;
    ARRAY(struct group) groups;   /* group name n is groups[n - 1] */
    ARRAY(struct group) floating; /* shapes with no at=: their positions still start at 0,0 */
    struct names bus_names;
    ARRAY(struct bus_lines) buses; /* bus name n is buses[n - 1], here and in the net */
    uint32_t host_bus;             /* the number of the name that has "host" as an end, or 0 */
    struct any_case_index node_spellings, group_spellings, bus_spellings;
    ARRAY(struct source_position) origins; /* where each node got its memory and reserve */
    struct source_position host_line, monitor_line;
    struct pool pool;
    struct keys keys;
    struct net_settings given;  /* by those keys */
    struct net_settings merged; /* a node's, with those applied; it owns only its parameters */
    struct buffer name, text;
};

/* statements.c. Free the reader whether or not it succeeds. */
bool reader_run(struct reader *reader, struct net *net, const struct source *source,
                const struct net_options *options, struct error *error);
void reader_free(struct reader *reader);

/* keys.c */
enum key_context {
    ON_NODE = 1,
    ON_LINK = 2,
    ON_SHAPE = ON_NODE | ON_LINK,
    ON_MONITOR = 4,
    ON_BUS = 8
};

bool reader_keys(struct reader *reader, enum key_context context);

/* Makes reader->merged from the old settings and the keys. */
bool reader_apply_keys(struct reader *reader, const struct net_settings *old);

/* nodes.c */
struct extent {
    int64_t sizes[8];
    size_t count;
};

/* Into reader->name. With an `extent`, the subscripts that are sizes go there instead. */
bool reader_name(struct reader *reader, struct extent *extent);

/* Adds the nodes that reader->name and the extent stand for. */
bool reader_declare(struct reader *reader, const char *at, const struct extent *extent);

/* The node that reader->name stands for; the second also takes a whole array or shape. */
bool reader_find_node(struct reader *reader, const char *at, uint32_t *node);
bool reader_find_nodes(struct reader *reader, const char *at, struct group *nodes);

bool reader_node(struct reader *reader);
bool reader_set(struct reader *reader);
bool reader_check_reserves(struct reader *reader);

/* links.c */
bool reader_link(struct reader *reader);
bool reader_host(struct reader *reader);

/* What follows the name of `node` in an end. NET_NONE for ".port". */
bool reader_link_number(struct reader *reader, const char *at, const char *node, uint32_t *link);
bool reader_take_host(struct reader *reader);

/* Fails if an earlier line has attached the host. */
bool reader_claim_host(struct reader *reader, const char *at);

/* buses.c */
bool reader_bus(struct reader *reader);
bool reader_finish_buses(struct reader *reader);

/* shapes.c */
const char *reader_shape_keyword(size_t index); /* NULL past the last */
bool reader_shape(struct reader *reader, size_t index);
bool reader_arrange_shapes(struct reader *reader);

static inline bool reader_value(struct reader *reader, enum value_kind kind, struct value *value)
{
    return expression_read(&reader->scanner, &reader->variables, kind, value);
}

/* Counts work, so that no short description can keep us busy for long. */
static inline bool reader_spend(struct reader *reader, const char *at, uint64_t steps)
{
    reader->steps += MIN(steps, NET_MAX_STEPS + 1);
    return reader->steps <= NET_MAX_STEPS ||
           scan_fail(&reader->scanner, at,
                     "this goes over the limit of 16,777,216 steps for loops and 'set'; check the "
                     "bounds, or use a shape");
}

#endif
