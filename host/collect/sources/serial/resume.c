/* The file is a signature, a record for each node, and a CRC-32 of the records. A record is the
 * region, header first, and the map of its present words, each padded to a multiple of 4. */
#include "host/collect/sources/serial/resume.h"

#include "base/output.h"
#include "host/collect/region/read.h"
#include "host/collect/region/stacks.h"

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

static size_t record_size(const struct region_header *header)
{
    return padded(header->config.size) + padded(region_copy_map_size(header));
}

static bool list_records(struct resume_file *resume)
{
    const uint8_t *data = resume->file.data;
    size_t at = sizeof signature;
    if (resume->file.size < at + 4 || memcmp(data, signature, at) != 0)
        return false;
    const size_t end = resume->file.size - 4;
    if (crc32_z(0, data + at, end - at) != vpmt_get32(data + end))
        return false;
    while (at < end) {
        struct resume_record record = {.bytes = data + at};
        struct error unused;
        if (region_read_header(&record.header, record.bytes, end - at, &unused) != REGION_FOUND ||
            record_size(&record.header) > end - at || !array_push(&resume->records, record))
            return false;
        at += record_size(&record.header);
    }
    return true;
}

void resume_open(struct resume_file *resume, const struct remote_net *remote)
{
    const char *output = remote->exchange.options->output;
    struct stat status;
    if (strcmp(output, "-") == 0 || (stat(output, &status) == 0 && !S_ISREG(status.st_mode)))
        return;
    resume->path = path_printf("%s.%" PRIu32 ".pieces", output, remote->reached.items[0]->id);
    if (stat(resume->path.text, &status) != 0)
        return;
    struct error why = {"it is damaged"};
    if (!file_map(resume->path.text, &resume->file, &why) || !list_records(resume)) {
        warn(remote->raw->warnings, "cannot resume from %s, so everything is read afresh: %s",
             resume->path.text, why.text);
        resume->records.count = 0;
    }
}

void resume_restore(const struct resume_file *resume, struct region_copy *copy)
{
    for (size_t i = 0; i < resume->records.count; i++) {
        const struct resume_record *saved = &resume->records.items[i];
        const uint32_t size = saved->header.config.size;
        if (!region_headers_match(&saved->header, &copy->region.header))
            continue;
        const struct region_copy kept = {.present = (uint8_t *)saved->bytes + padded(size)};
        for (uint32_t at = 0; at + 4 <= size; at += 4)
            if (region_copy_has(&kept, at) && !region_copy_has(copy, at))
                region_copy_store(copy, at, saved->bytes + at, 4);
    }
}

static void put(FILE *stream, const void *bytes, size_t size, uLong *crc)
{
    static const uint8_t zeros[3];
    fwrite(bytes, 1, size, stream);
    fwrite(zeros, 1, padded(size) - size, stream);
    *crc = crc32_z(crc32_z(*crc, bytes, size), zeros, padded(size) - size);
}

/* Returns how many nodes it wrote from this collection. Other nodes' old records are kept, and
 * no stack's data is. */
static size_t put_records(FILE *stream, const struct resume_file *resume,
                          const struct remote_net *remote)
{
    uLong crc = 0;
    size_t count = 0;
    for (size_t i = 0; i < remote->peers.count; i++) {
        struct peer *peer = remote->peers.items[i];
        if (peer->stage < STAGE_LOGS || peer->problem)
            continue;
        const struct part snapshot = region_snapshot_room(&peer->copy.region);
        memset(peer->copy.bytes + snapshot.offset, 0, snapshot.size);
        region_copy_forget(&peer->copy, snapshot);
        put(stream, peer->copy.bytes, peer->copy.region.header.config.size, &crc);
        put(stream, peer->copy.present, region_copy_map_size(&peer->copy.region.header), &crc);
        count++;
    }
    for (size_t i = 0; i < resume->records.count; i++) {
        const struct resume_record *saved = &resume->records.items[i];
        const struct peer *peer = remote_net_find(remote, saved->header.config.id);
        if (!peer || peer->stage < STAGE_LOGS)
            put(stream, saved->bytes, record_size(&saved->header), &crc);
    }
    uint8_t check[4];
    vpmt_put32(check, (uint32_t)crc);
    fwrite(check, 1, sizeof check, stream);
    return count;
}

static void save(const struct resume_file *resume, const struct remote_net *remote)
{
    struct output output;
    struct error why;
    bool ok = output_open(&output, resume->path.text, &why);
    if (ok) {
        fwrite(signature, 1, sizeof signature, output.stream);
        if (put_records(output.stream, resume, remote) == 0) {
            output_abandon(&output);
            return;
        }
        ok = output_commit(&output, &why);
    }
    if (ok)
        warn(remote->raw->warnings,
             "what has arrived is kept in %s; run the same command again to go on from there",
             resume->path.text);
    else
        warn(remote->raw->warnings, "%s; the logs are still on the nodes", why.text);
}

void resume_close(struct resume_file *resume, const struct remote_net *remote, bool is_complete)
{
    if (*resume->path.text && is_complete)
        unlink(resume->path.text);
    else if (*resume->path.text)
        save(resume, remote);
    file_unmap(&resume->file);
    free(resume->records.items);
}
