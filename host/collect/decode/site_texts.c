#include "host/collect/decode/site_texts.h"

#include "base/text.h"
#include "host/collect/decode/event_log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PART_SIZE sizeof(((struct vpmt_site *)0)->name)
#define FILE_SIZE sizeof(((struct vpmt_site *)0)->file)
#define FNV_PRIME_INVERSE 0x359C449BU

enum { GUESS_COUNT = 4 };

struct name {
    char text[VPMT_NAME_PARTS * PART_SIZE + 1];
    bool is_whole;
};

static uint32_t hash_field(uint32_t hash, const char *field, size_t size)
{
    for (size_t i = 0; i < size && field[i]; i++)
        hash = vpmt_hash_step(hash, (uint8_t)field[i]);
    return vpmt_hash_step(hash, 0);
}

/* The inverse of hash_field(). */
static uint32_t unhash_field(uint32_t hash, const char *field, size_t size)
{
    hash *= FNV_PRIME_INVERSE;
    for (size_t i = strnlen(field, size); i-- > 0;)
        hash = hash * FNV_PRIME_INVERSE ^ (uint8_t)field[i];
    return hash;
}

/* Whether the site's hash is that of the name and so many bytes of its file. */
static bool hash_is_of(const struct vpmt_site *site, const struct name *name, size_t file_size)
{
    const uint32_t hash = hash_field(VPMT_MAGIC, name->text, sizeof name->text);
    return (hash_field(hash, site->file, file_size) | 1) == site->hash;
}

/* One of these is the hash of the whole name alone, unless the file's name is cut as well. The
 * site's lowest bit is lost, and the simulator adds some files after the hash was taken. */
static uint32_t guess_name_hash(const struct vpmt_site *site, unsigned guess)
{
    return unhash_field(site->hash ^ (guess & 1), site->file, guess & 2 ? FILE_SIZE : 0);
}

static const struct vpmt_site *find_part(const struct region *region, uint32_t hash, uint32_t part)
{
    const uint32_t count = event_log_site_count(region);
    for (uint32_t probe = 0; hash && probe < MIN(count, VPMT_SITE_PROBES); probe++) {
        const struct vpmt_site *site =
            &event_log_sites(region)[vpmt_site_slot(hash, part, probe, count)];
        if (site->hash == hash && site->line == part)
            return site;
    }
    return NULL;
}

static struct name read_name(const struct region *region, const struct vpmt_site *site)
{
    struct name name = {"", false};
    const struct vpmt_site *next = site;
    for (uint32_t part = 0; next && !name.is_whole && part < VPMT_NAME_PARTS; part++) {
        memcpy(name.text + part * PART_SIZE, next->name, PART_SIZE);
        name.is_whole = memchr(next->name, '\0', PART_SIZE);
        next = name.is_whole ? NULL : find_part(region, site->hash & ~1U, part + 1);
    }
    name.is_whole |= hash_is_of(site, &name, 0) || hash_is_of(site, &name, FILE_SIZE);
    return name;
}

/* NULL if memory ran out. A new key's value is 0. */
static uint32_t *value_of(struct site_reader *reader, const char *key)
{
    const uint32_t number = names_add(&reader->keys, key);
    if (number > 0 && (number <= reader->values.count || array_push(&reader->values, 0)))
        return &reader->values.items[number - 1];
    reader->texts->failed = true;
    return NULL;
}

static uint32_t *name_of_guess(struct site_reader *reader, const struct vpmt_site *site,
                               unsigned guess)
{
    char key[PART_SIZE + 16];
    snprintf(key, sizeof key, "%.*s %08" PRIx32, (int)PART_SIZE, site->name,
             guess_name_hash(site, guess));
    return value_of(reader, key);
}

static void remember(struct site_reader *reader, const struct vpmt_site *site, uint32_t name)
{
    for (unsigned guess = 0; guess < GUESS_COUNT; guess++) {
        uint32_t *known = name_of_guess(reader, site, guess);
        if (known)
            *known = name;
    }
}

static uint32_t recall(struct site_reader *reader, const struct vpmt_site *site)
{
    for (unsigned guess = 0; guess < GUESS_COUNT; guess++) {
        const uint32_t *known = name_of_guess(reader, site, guess);
        if (known && *known)
            return *known;
    }
    return 0;
}

/* A name that is cut in one region may be whole in another. */
static void learn_whole_names(struct site_reader *reader)
{
    for (size_t node = 0; node < reader->table->nodes.count; node++) {
        const struct region *region = reader->table->nodes.items[node].region;
        if (!region)
            continue;
        for (uint32_t i = 0; i < event_log_site_count(region); i++) {
            const struct vpmt_site *site = &event_log_sites(region)[i];
            if (!(site->hash & 1) || memchr(site->name, '\0', PART_SIZE))
                continue;
            const struct name name = read_name(region, site);
            if (name.is_whole)
                remember(reader, site, names_add(reader->texts, name.text));
        }
        region_set_aside(region);
    }
    reader->knows_whole_names = true;
}

/* Those that would look alike are numbered. */
static uint32_t add_cut_name(struct site_reader *reader, const struct name *name)
{
    char text[sizeof name->text + 32];
    const int length = snprintf(text, sizeof text, "%.*s" TEXT_ELLIPSIS,
                                (int)text_whole_size(name->text, strlen(name->text)), name->text);
    uint32_t *alike = value_of(reader, text);
    if (alike && ++*alike > 1)
        snprintf(text + length, sizeof text - (size_t)length, " (%" PRIu32 ")", *alike);
    return names_add(reader->texts, text);
}

static uint32_t add_name(struct site_reader *reader, const struct vpmt_site *site,
                         const struct name *name)
{
    if (name->is_whole)
        return names_add(reader->texts, name->text);
    if (!reader->knows_whole_names)
        learn_whole_names(reader);
    uint32_t number = recall(reader, site);
    number = number ? number : add_cut_name(reader, name);
    remember(reader, site, number);
    return number;
}

static uint32_t add_source(struct site_reader *reader, const struct vpmt_site *site,
                           const struct name *name)
{
    struct region_text file = region_text_end(site->file);
    if (hash_is_of(site, name, FILE_SIZE))
        snprintf(file.text, sizeof file.text, "%.*s", (int)FILE_SIZE, site->file);
    char source[sizeof file.text + 16] = "";
    if (file.text[0])
        snprintf(source, sizeof source, site->line ? "%s:%" PRIu32 : "%s", file.text, site->line);
    return names_add(reader->texts, source);
}

struct site_texts site_reader_get(struct site_reader *reader, const struct region *region,
                                  uint32_t site)
{
    const struct vpmt_site *stored = &event_log_sites(region)[site - 1];
    if (!stored->hash)
        return (struct site_texts){0, 0};
    const struct name name = read_name(region, stored);
    const uint32_t number = add_name(reader, stored, &name);
    return (struct site_texts){number, add_source(reader, stored, &name)};
}

void site_reader_free(struct site_reader *reader)
{
    names_free(&reader->keys);
    free(reader->values.items);
}
