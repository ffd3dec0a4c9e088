/* The .cfs lexer: one array of tokens for a configuration and all that it includes. */
#ifndef NETDESC_INMOS_CFS_TOKENS_H
#define NETDESC_INMOS_CFS_TOKENS_H

#include "netdesc/includes.h"

#define CFS_MAX_DEPTH 64

/* The comments round what the instrumenter adds. */
#define CFS_FOLD_START "/*{{{  VPMT monitor"
#define CFS_FOLD_END "/*}}}  VPMT monitor */"

enum cfs_token_kind { CFS_END, CFS_SIGN, CFS_KEYWORD, CFS_NAME, CFS_NUMBER, CFS_QUOTED };

struct cfs_token {
    const struct source *source;
    const char *at;
    const char *text; /* of a string or a character: with its first quote, without its last */
    uint32_t number;  /* of the text, among the words */
    uint8_t kind;
    bool is_in_fold;
};

struct cfs_tokens {
    ARRAY(struct cfs_token) list; /* an included file stands in braces; CFS_END comes last */
    struct names words;
    struct includes includes;
    ARRAY(struct cfs_token) missing; /* the names of files that were not found */
    struct {
        const struct source *source;
        const char *from, *to;
    } fold;
};

/* The caller frees the tokens whether or not this succeeds. */
bool cfs_read_tokens(struct cfs_tokens *tokens, const struct source *source,
                     const struct net_options *options, struct error *error);
void cfs_free_tokens(struct cfs_tokens *tokens);

#endif
