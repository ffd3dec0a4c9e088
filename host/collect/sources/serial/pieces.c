/* The file is a signature, a record for each node, and a CRC-32 of the records. A record is the
 * region, header first, and the map of its present words, each padded to a multiple of 4. */
#include "host/collect/sources/serial/pieces.h"

#include "base/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const char signature[] = "VPMT pieces 1\n\0"; /* 16 bytes */

static size_t padded(size_t size)
{
    return (size + 3) & ~(size_t)3;
}

static size_t record_size(const struct vpmt_region *header)
{
    return padded(header->config.size) + padded(copy_map_size(header));
}

static bool list_records(struct pieces *pieces)
{
    const uint8_t *data = pieces->file.data;
    size_t at = sizeof signature;
    if (pieces->file.size < at + 4 || memcmp(data, signature, at) != 0)
        return false;
    const size_t end = pieces->file.size - 4;
    if (crc32_z(0, data + at, end - at) != vpmt_get32(data + end))
        return false;
    while (at < end) {
        const struct vpmt_region *header = (const void *)(data + at);
        struct error unused;
        if (region_identify(data + at, end - at, &unused) != REGION_FOUND ||
            record_size(header) > end - at || !array_push(&pieces->records, header))
            return false;
        at += record_size(header);
    }
    return true;
}

void pieces_open(struct pieces *pieces, struct remote_net *remote)
{
    const char *output = remote->exchange.options->output;
    struct stat status;
    if (strcmp(output, "-") == 0 || (stat(output, &status) == 0 && !S_ISREG(status.st_mode)))
        return;
    pieces->path = string_printf("%s.%" PRIu32 ".pieces", output, remote->reached.items[0]->id);
    if (!exchange_check_memory(&remote->exchange, pieces->path) || stat(pieces->path, &status) != 0)
        return;
    struct error why = {"it is damaged"};
    if (!file_map(pieces->path, &pieces->file, &why) || !list_records(pieces)) {
        warn(remote->raw->warnings, "cannot resume from %s, so everything is read afresh: %s",
             pieces->path, why.text);
        pieces->records.count = 0;
    }
}

void pieces_close(struct pieces *pieces)
{
    file_unmap(&pieces->file);
    free(pieces->records.items);
    free(pieces->path);
}

void pieces_restore(const struct pieces *pieces, struct copy *copy)
{
    for (size_t i = 0; i < pieces->records.count; i++) {
        const struct vpmt_region *kept = pieces->records.items[i];
        if (kept->config.id != copy->header.config.id || !copy_is_of_same_logs(kept, &copy->header))
            continue;
        const uint8_t *bytes = (const uint8_t *)kept;
        memcpy(copy->bytes, bytes, kept->config.size);
        memcpy(copy->present, bytes + padded(kept->config.size), copy_map_size(kept));
    }
}

static void put(FILE *stream, const void *bytes, size_t size, uLong *crc)
{
    static const uint8_t zeros[3];
    fwrite(bytes, 1, size, stream);
    fwrite(zeros, 1, padded(size) - size, stream);
    *crc = crc32_z(crc32_z(*crc, bytes, size), zeros, padded(size) - size);
}

/* Returns how many. Those of nodes that we did not get to this time are carried over. */
static size_t put_records(FILE *stream, const struct pieces *pieces,
                          const struct remote_net *remote)
{
    uLong crc = 0;
    size_t count = 0;
    for (size_t i = 0; i < remote->peers.count; i++) {
        const struct peer *peer = remote->peers.items[i];
        if (!peer->copy.bytes || peer->problem)
            continue;
        put(stream, peer->copy.bytes, peer->copy.header.config.size, &crc);
        put(stream, peer->copy.present, copy_map_size(&peer->copy.header), &crc);
        count++;
    }
    for (size_t i = 0; i < pieces->records.count; i++) {
        const struct vpmt_region *kept = pieces->records.items[i];
        const struct peer *peer = remote_net_find(remote, kept->config.id);
        if (!peer || !peer->copy.bytes)
            put(stream, kept, record_size(kept), &crc);
    }
    uint8_t check[4];
    vpmt_put32(check, (uint32_t)crc);
    fwrite(check, 1, sizeof check, stream);
    return count;
}

void pieces_save(const struct pieces *pieces, const struct remote_net *remote)
{
    struct output output;
    struct error why;
    if (!pieces->path)
        return;
    bool ok = output_open(&output, pieces->path, &why);
    if (ok) {
        fwrite(signature, 1, sizeof signature, output.stream);
        if (put_records(output.stream, pieces, remote) == 0) {
            output_abandon(&output);
            return;
        }
        ok = output_commit(&output, &why);
    }
    if (ok)
        warn(remote->raw->warnings,
             "what has arrived is kept in %s; run the same command again to go on from there",
             pieces->path);
    else
        warn(remote->raw->warnings, "%s; the logs are still on the nodes", why.text);
}

void pieces_remove(const struct pieces *pieces)
{
    if (pieces->path)
        unlink(pieces->path);
}
