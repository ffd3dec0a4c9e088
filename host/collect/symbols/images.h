/* The ELF files that the nodes may run, and which of them each does. */
#ifndef HOST_COLLECT_SYMBOLS_IMAGES_H
#define HOST_COLLECT_SYMBOLS_IMAGES_H

#include "base/command.h"
#include "host/collect/symbols/image.h"
#include "netdesc/net.h"

/* It starts as zeros. */
struct images {
    ARRAY(struct image) items;
    struct names paths;
};

/* Adds what --elf names: files, and the ELF files in folders. */
bool images_add_given(struct images *images, const struct option_list *paths, struct error *error);

/* Adds the ELF files among the programs of the description at `path`, and the firmware that
 * vpmt-net generate has built near it or near the current folder. False if memory runs out. */
bool images_find(struct images *images, const struct net *net, const char *path,
                 struct error *error);

void images_free(struct images *images);

/* Which of them made a region with that config. `images` may be NULL. `codes` is NULL, or tells of
 * each whether the node's memory has its code. */
struct image_choice images_choose(struct images *images, const struct vpmt_config *config,
                                  const enum image_match *codes);

#endif
