/* What the parts of the .cfs reader share. It carries out each statement as it parses it, and goes
 * back over the tokens to replicate. Checking the software is left to icconf. */
#ifndef NETDESC_INMOS_CFS_READER_H
#define NETDESC_INMOS_CFS_READER_H

#include "netdesc/inmos/cfs/values.h"

#include <string.h>

#define CFS_TOKENS_PER_STEP 8

enum cfs_role {
    CFS_UNDEFINED,
    CFS_CONSTANT,
    CFS_PROCESSOR,
    CFS_EDGE,
    CFS_OTHER, /* a process, a channel or a connection */
    CFS_NODE,  /* with no `element` yet, or of a type from a missing file */
};

/* A size or an address that the network does not depend on. */
struct cfs_amount {
    const struct cfs_token *name; /* of the attribute; NULL if it is not given */
    int32_t number;               /* 0 unless it is known */
    bool is_known;
};

struct cfs_attributes {
    enum cfs_role role;
    bool is_process;
    const char *type;
    int64_t memory;
    struct cfs_amount reserved;
};

enum cfs_segment { CFS_CODE, CFS_STACK, CFS_VECTOR, CFS_STATIC, CFS_HEAP, CFS_SEGMENTS };

/* What a process asks of the memory. */
struct cfs_needs {
    struct cfs_amount stack, heap, locations[CFS_SEGMENTS];
};

/* The language has one scope, but for the counters of replicators. */
struct cfs_symbol {
    struct cfs_attributes is;
    bool is_type;
    bool may_be_redefined;
    const struct cfs_token *name, *type_name;
    struct cfs_value value; /* of a constant; otherwise the array of its dimensions */
    uint32_t first;         /* among the processors or the processes */
    bool has_processes;
    struct cfs_needs needs;
    const struct cfs_symbol *parent; /* the type that it was made from, or NULL */
    uint32_t unit;                   /* of a type; among the reader's unit names */
};

struct cfs_process {
    const struct cfs_symbol *symbol;
    struct cfs_needs needs;
    uint32_t node; /* or NET_NONE */
    uint32_t unit; /* or 0 for its type's */
    int32_t cut;   /* bytes that the monitor's fold is to take off its heap */
};

struct cfs_processor {
    struct cfs_attributes is;
    const struct cfs_symbol *symbol;
    int64_t taken; /* bytes that the monitor's fold takes off its memory */
    uint8_t links_to_edges;
    bool is_booted; /* once cfs_mark_booted() has run */
    uint32_t next_booted;
};

/* As in grid[1][2].link[3]. */
struct cfs_element {
    const struct cfs_token *name, *group, *field; /* the last two of several: p.location.heap */
    struct cfs_symbol *symbol;
    uint32_t subscripts;
    struct cfs_value index, field_subscript; /* the index counts through all dimensions */
    bool has_link;
};

struct cfs_reader {
    struct cfs_tokens tokens;
    const struct cfs_token *next;
    struct cfs_symbol *symbols;             /* by the number of the name */
    ARRAY(struct cfs_value) items;          /* of all arrays */
    size_t items_kept;                      /* later items are dropped after each statement */
    ARRAY(struct cfs_processor) processors; /* in step with the net's nodes */
    ARRAY(struct cfs_process) processes;
    struct names unit_names;
    struct net *net;
    const struct net_options *options;
    struct error *error;
    uint64_t tokens_spent;
    double repeats; /* the product of the counts of the replicators round this, up to any `if` */
    unsigned depth, expression_depth;
    bool is_skipping;                      /* only parsing, as in a branch that is not taken */
    const struct cfs_value *unknown_guard; /* an unknown condition round this statement */
    bool ignores_fold;                     /* except for its constants */
};

#define cfs_fail(reader, token, ...)                                                               \
    source_fail((token)->source, (token)->at, (reader)->error, __VA_ARGS__)

static inline bool cfs_is(const struct cfs_token *token, const char *text)
{
    return *token->text == *text && token->text[1] == text[1] &&
           (!text[1] || strcmp(token->text, text) == 0);
}

static inline const struct cfs_token *cfs_take(struct cfs_reader *reader)
{
    reader->tokens_spent++;
    return reader->next++;
}

static inline bool cfs_accept(struct cfs_reader *reader, const char *text)
{
    return cfs_is(reader->next, text) && cfs_take(reader);
}

/* cursor.c */
bool cfs_expect(struct cfs_reader *reader, const char *text);
void cfs_say_expected(struct cfs_reader *reader, const char *what);
#define cfs_expected(reader, what) (cfs_say_expected(reader, what), false)
bool cfs_name(struct cfs_reader *reader, const struct cfs_token **name);
bool cfs_descend(struct cfs_reader *reader, unsigned *depth);

/* Fails with the cause of an unknown value. */
bool cfs_fail_unknown(struct cfs_reader *reader, struct cfs_value value);
bool cfs_need_whole(struct cfs_reader *reader, struct cfs_value value, int64_t *whole);

/* expression.c */
bool cfs_expression(struct cfs_reader *reader, struct cfs_value *value);
bool cfs_element(struct cfs_reader *reader, struct cfs_element *element);
bool cfs_dimensions(struct cfs_reader *reader, struct cfs_value *dimensions);

/* hardware.c: each does what a statement means for the network, if anything. */
bool cfs_set_attribute(struct cfs_reader *reader, struct cfs_attributes *attributes,
                       const struct cfs_token *name, struct cfs_value value);
bool cfs_add_processors(struct cfs_reader *reader, struct cfs_symbol *symbol);
bool cfs_find_processor(struct cfs_reader *reader, const struct cfs_element *element,
                        uint32_t *node);
bool cfs_connect(struct cfs_reader *reader, const struct cfs_element *a,
                 const struct cfs_element *b);

/* Fails if it is not known whether this is a processor. */
bool cfs_need_role(struct cfs_reader *reader, const struct cfs_element *element);

/* Appends the name of an array's element, such as grid[1][2]. */
void cfs_add_name(struct buffer *name, const struct cfs_reader *reader,
                  const struct cfs_symbol *symbol, int64_t index);

/* software.c. Each of the two that find gives NULL if there is no such thing. `group` is the name
 * round the attribute, as in location (heap = 0), or NULL. */
struct cfs_amount cfs_amount(const struct cfs_reader *reader, const struct cfs_token *name,
                             struct cfs_value value);
struct cfs_amount *cfs_find_need(struct cfs_needs *needs, const struct cfs_token *group,
                                 const struct cfs_token *name);
struct cfs_process *cfs_find_process(const struct cfs_reader *reader,
                                     const struct cfs_element *element);
bool cfs_add_processes(struct cfs_reader *reader, struct cfs_symbol *symbol);
void cfs_set_reserved(struct cfs_reader *reader, const struct cfs_element *processor,
                      struct cfs_amount bytes);
void cfs_place(struct cfs_reader *reader, const struct cfs_element *what,
               const struct cfs_element *where);
bool cfs_use(struct cfs_reader *reader, struct cfs_value file, const struct cfs_element *element);

/* Empty if it is not known. */
const char *cfs_unit_name(const struct cfs_reader *reader, const struct cfs_process *process);

/* statements.c */
bool cfs_statement(struct cfs_reader *reader);

/* load.c. Set `net`, `options` and `error`, read, and free in any case. */
bool cfs_read(struct cfs_reader *reader, const struct source *source);
void cfs_free(struct cfs_reader *reader);
int64_t cfs_fold_constant(const struct cfs_reader *reader, const char *name, int64_t fallback);

/* Finds the processors that the boot reaches. There must be at least one. */
void cfs_mark_booted(const struct cfs_reader *reader);

#endif
