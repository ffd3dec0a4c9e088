/* Whether the file that --elf names is the firmware that a node runs. */
#ifndef HOST_COLLECT_SYMBOLS_IMAGE_H
#define HOST_COLLECT_SYMBOLS_IMAGE_H

#include "host/collect/sources/region.h"
#include "host/collect/symbols/elf.h"

struct image {
    struct elf_file file;
    bool is_generated;                 /* by vpmt-net generate, so its build is a hash of itself */
    uint32_t hashes[2];                /* with the gaps in it as zeros, and as erased flash */
    uint64_t region_size;              /* of the region's symbol, or 0 */
    ARRAY(struct vpmt_config) configs; /* what looks like one among its constants and variables */
};

/* Call image_close() whatever the result. */
bool image_open(struct image *image, const char *path, struct error *error);
void image_close(struct image *image);

/* Whether the image would have made a region with that config. */
enum image_match image_match(const struct image *image, const struct vpmt_config *config);

/* Whether the image is known to have another build number. */
bool image_has_other_build(const struct image *image, const struct vpmt_config *config);

#endif
