/* Whether an ELF file is the firmware that a node runs. */
#ifndef HOST_COLLECT_SYMBOLS_IMAGE_H
#define HOST_COLLECT_SYMBOLS_IMAGE_H

#include "host/collect/region/region.h"
#include "host/collect/symbols/elf.h"

struct image_hash {
    uint64_t start, size;
    uint32_t values[2]; /* with the gaps in it as zeros, and as erased flash */
};

struct image {
    struct elf_file file;
    struct vpmt_image generated;       /* where it lies, if vpmt-net generate made it */
    ARRAY(struct image_hash) hashes;   /* all that were asked for */
    uint64_t region_size;              /* of the region's symbol, or 0 */
    ARRAY(struct vpmt_config) configs; /* what looks like one among its constants and variables */
    bool is_named; /* by the user, so it is used even where it cannot be checked */
};

/* Call image_close() whatever the result. */
bool image_open(struct image *image, const char *path, struct error *error);
void image_close(struct image *image);

static inline bool image_is_known_by_hash(const struct image *image,
                                          const struct vpmt_config *config)
{
    return image->generated.size || config->image.size;
}

/* Whether the image would have made a region with that config. */
enum image_match image_match(struct image *image, const struct vpmt_config *config);

/* Whether the image is known to have another build number. */
bool image_has_other_build(struct image *image, const struct vpmt_config *config);

#endif
