#include "host/collect/sources/dump/samples.h"

#include "host/collect/postmortem/copy.h"

/* Emulators leave the memory on the chip out of a dump. */
#define ON_CHIP_BYTES 4096U

/* A dump of all memory has the region at the address that its description gives it. */
static struct memory_copy find_memory(const struct raw_regions *raw, const struct region *region)
{
    const uint32_t id = region->header.config.id;
    const int64_t base = net_settings_of(&raw->net, id)->memory - region->header.config.size;
    for (size_t i = 0; base > ON_CHIP_BYTES && base <= INT32_MAX && i < raw->mappings.count; i++) {
        const struct mapping *file = &raw->mappings.items[i];
        if ((uintptr_t)region->bytes - (uintptr_t)file->data == (uint64_t)base / 4 * 4)
            return (struct memory_copy){
                file->data + ON_CHIP_BYTES,
                {VPMT_T_MOST_NEGATIVE + ON_CHIP_BYTES, VPMT_T_MOST_NEGATIVE + (uint32_t)base}};
    }
    return (struct memory_copy){0};
}

void samples_name_all(struct raw_regions *raw, struct maps *maps)
{
    for (size_t i = 0; i < raw->regions.count; i++) {
        struct region *region = &raw->regions.items[i];
        const struct vpmt_config *config = &region->header.config;
        if (region->places || !(config->options & VPMT_HAS_SAMPLER))
            continue;
        const struct region_text name = raw_regions_name(raw, config);
        struct memory_copy copy =
            config->id < raw->net.nodes.count ? find_memory(raw, region) : (struct memory_copy){0};
        struct examiner examiner;
        examiner_open(&examiner, maps_find(maps, name.text, config->id == raw->net.host.node,
                                           &(struct inmos_memory){memory_copy_read, &copy}));
        examiner_add_samples(&examiner, region);
        maps_note_use(maps, name.text, &examiner);
        struct buffer bytes = {0};
        examiner_close(&examiner, &region->header, &bytes);
        raw_regions_give_places(raw, region, &bytes);
    }
}
