/* Compiles a node's sources into a shared object, or finds it in the cache. */
#ifndef SIM_NATIVE_COMPILER_H
#define SIM_NATIVE_COMPILER_H

#include "netdesc/net.h"

struct compiler {
    char *words; /* $CC, split at spaces */
    ARRAY(const char *) command;
    bool has_failed; /* memory ran out, so the command lacks a word; running it then fails */
    char *headers, *cache;
    bool cache_is_temporary; /* no cache folder could be written */
    struct names sources;    /* as the command spells them */
    struct names made;       /* the objects that were asked for */
    const struct warnings *warnings;
};

/* `headers` may be NULL. Close it even after a failure. */
bool compiler_open(struct compiler *compiler, const char *headers, const struct warnings *warnings,
                   struct error *error);
void compiler_close(struct compiler *compiler);

/* Whether the link may take in more than the C sources and the C library. */
bool compiler_links_more(const struct net_settings *settings);

/* The object's path, which lasts as long as the compiler; NULL on failure. */
const char *compiler_build(struct compiler *compiler, const struct net_settings *settings,
                           struct error *error);

#endif
