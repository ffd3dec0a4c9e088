#include "host/formats/import/otf2/archive.h"

#include "base/file.h"
#include "base/units.h"
#include "host/formats/import/otf2/events.h"
#include "host/formats/import/otf2/record_count.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define RECORDS_AT_A_TIME 65536

struct archive {
    const char *anchor;
    int stem; /* the anchor's length without its extension */
    OTF2_Reader *reader;
    uint64_t event_chunk, definition_chunk;
    struct definitions definitions;
    struct listener listener;
    struct progress *progress;
    size_t damaged_count;
    struct path first_damaged;
};

static OTF2_ErrorCode ignore_error(void *context, const char *file, uint64_t line,
                                   const char *function, OTF2_ErrorCode code, const char *format,
                                   va_list arguments)
{
    (void)context, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    return code;
}

static void note_damage(struct archive *archive, const char *path)
{
    if (archive->damaged_count++ == 0)
        archive->first_damaged = path_printf("%s", path);
}

static struct record_count count_records(struct archive *archive, const char *path,
                                         bool holds_events)
{
    build_add_input(archive->definitions.builder, path);
    return otf2_count_records(path, holds_events ? archive->event_chunk : archive->definition_chunk,
                              holds_events);
}

static bool read_definitions(struct archive *archive, const char *path, struct error *error)
{
    const struct record_count found = count_records(archive, path, false);
    OTF2_GlobalDefReader *reader =
        found.records ? OTF2_Reader_GetGlobalDefReader(archive->reader) : NULL;
    if (!reader)
        return fail(error, "%s is missing or unreadable; copy the archive's whole folder", path);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    if (!callbacks)
        return fail_memory(error);
    definitions_listen(callbacks);
    OTF2_GlobalDefReader_SetCallbacks(reader, callbacks, &archive->definitions);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    if (OTF2_GlobalDefReader_ReadDefinitions(reader, found.records, &count) || !found.is_whole)
        note_damage(archive, path);
    if (archive->definitions.ticks_per_second == 0 || archive->definitions.locations.count == 0)
        return fail(error, "%s %s no clock or no location; copy or record the archive again", path,
                    archive->damaged_count ? "is cut short, and has" : "defines");
    return definitions_add_nodes(&archive->definitions, error);
}

static struct path path_of(const struct archive *archive, uint64_t location, const char *extension)
{
    return path_printf("%.*s/%" PRIu64 "%s", archive->stem, archive->anchor, location, extension);
}

/* libotf2 needs these to translate the location's ids and to correct its clock. */
static void read_own_definitions(struct archive *archive, uint64_t location)
{
    const struct path path = path_of(archive, location, ".def");
    const struct record_count found = count_records(archive, path.text, false);
    OTF2_DefReader *reader =
        found.records ? OTF2_Reader_GetDefReader(archive->reader, location) : NULL;
    uint64_t count;
    if ((reader && OTF2_DefReader_ReadDefinitions(reader, found.records, &count)) ||
        (found.exists && !found.is_whole))
        note_damage(archive, path.text);
    if (reader)
        OTF2_Reader_CloseDefReader(archive->reader, reader);
}

static void read_location(struct archive *archive, size_t index,
                          const OTF2_EvtReaderCallbacks *callbacks)
{
    const struct location *location = &archive->definitions.locations.items[index];
    const struct path path = path_of(archive, location->id, ".evt");
    const struct record_count found = count_records(archive, path.text, true);
    read_own_definitions(archive, location->id);
    OTF2_EvtReader *reader =
        found.records ? OTF2_Reader_GetEvtReader(archive->reader, location->id) : NULL;
    bool ok = reader && !OTF2_EvtReader_SetCallbacks(reader, callbacks, &archive->listener);
    events_begin_location(&archive->listener, location);
    uint64_t done = 0;
    while (ok && done < found.records) {
        progress_update(archive->progress, index * 1000 + done * 1000 / found.records,
                        archive->definitions.locations.count * 1000);
        uint64_t count = 0;
        ok = !OTF2_EvtReader_ReadEvents(reader, MIN(found.records - done, RECORDS_AT_A_TIME),
                                        &count) &&
             count > 0;
        done += count;
    }
    const bool is_whole = found.is_whole && done == found.records;
    events_end_location(&archive->listener, done, is_whole);
    if (!is_whole)
        note_damage(archive, path.text);
    if (reader)
        OTF2_Reader_CloseEvtReader(archive->reader, reader);
}

static bool read_events(struct archive *archive, struct error *error)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return fail_memory(error);
    events_listen(callbacks);
    for (size_t i = 0; i < archive->definitions.locations.count; i++)
        OTF2_Reader_SelectLocation(archive->reader, archive->definitions.locations.items[i].id);
    OTF2_Reader_OpenDefFiles(archive->reader);
    OTF2_Reader_OpenEvtFiles(archive->reader);
    for (size_t i = 0; i < archive->definitions.locations.count; i++)
        read_location(archive, i, callbacks);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return archive->listener.builder->run.duration > 0 || archive->damaged_count == 0 ||
           fail(error,
                "%s has no events: %s is missing or cut short. Copy the archive's whole folder",
                archive->anchor, archive->first_damaged.text);
}

static void finish(struct archive *archive, struct trace_builder *builder)
{
    static const char *const anomalies[ANOMALY_COUNT] = {
        [ANOMALY_KIND] = "records that are not shown, such as forks, locks, RMA and file I/O",
        [ANOMALY_TIME] = "records with an impossible time, moved to the record before",
        [ANOMALY_LEAVE] = "exits from a region that was not entered, left out",
        [ANOMALY_PEER] = "sends and receives whose rank or communicator is not defined, left out",
        [ANOMALY_REQUEST] = "receive requests with no recorded end, and so with no known sender",
        [ANOMALY_UNMATCHED] = "sends and receives whose other side is not recorded",
        [ANOMALY_FRACTION] = "metric values rounded to whole numbers",
    };
    uint64_t *counts = archive->listener.anomalies;
    progress_begin(archive->progress, "pairing messages");
    counts[ANOMALY_UNMATCHED] = matcher_pair(&archive->listener.sides, builder);
    for (uint32_t id = 0; id < builder->run.nodes.count; id++) {
        struct run_node *node = &builder->run.nodes.items[id];
        if (node->status == NODE_RUNNING)
            build_span(builder, id, node->since, builder->run.duration, SPAN_UNKNOWN);
        if (node->status == NODE_MISSING)
            node->events_from = node->events_to = builder->run.duration;
        if (node->status != NODE_FINISHED)
            node->sent = node->received = (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    }
    builder->is_damaged = archive->damaged_count > 0;
    if (archive->damaged_count)
        build_note(builder,
                   "%s is cut short, damaged or missing (%zu such file%s); what is lost "
                   "shows as unknown",
                   archive->first_damaged.text, archive->damaged_count,
                   plural(archive->damaged_count));
    for (size_t i = 0; i < ANOMALY_COUNT; i++)
        if (counts[i])
            build_note(builder, "%s: %s", anomalies[i], format_count((int64_t)counts[i]).text);
}

static bool open_anchor(struct archive *archive, struct error *error)
{
    if (access(archive->anchor, R_OK) != 0)
        return fail_errno(error, "cannot read %s", archive->anchor);
    if (strcmp(archive->anchor + archive->stem, OTF2_ANCHOR_EXTENSION) != 0)
        return fail(error, "libotf2 needs the name %s to end in .otf2, in lower case; rename it",
                    archive->anchor);
    OTF2_Error_RegisterCallback(ignore_error, NULL);
    archive->reader = OTF2_Reader_Open(archive->anchor);
    OTF2_FileSubstrate substrate;
    if (!archive->reader || OTF2_Reader_SetSerialCollectiveCallbacks(archive->reader) ||
        OTF2_Reader_GetFileSubstrate(archive->reader, &substrate) ||
        substrate != OTF2_SUBSTRATE_POSIX ||
        OTF2_Reader_GetChunkSize(archive->reader, &archive->event_chunk,
                                 &archive->definition_chunk))
        return fail(error,
                    "%s is not the anchor of an OTF2 archive in plain files that libotf2 %s can "
                    "read; copy it again, or record without SIONlib",
                    archive->anchor, OTF2_VERSION);
    return true;
}

bool otf2_read_archive(struct trace_builder *builder, const char *anchor, struct progress *progress,
                       struct error *error)
{
    struct archive archive = {anchor, (int)(strlen(anchor) - strlen(OTF2_ANCHOR_EXTENSION)),
                              .definitions.builder = builder, .progress = progress};
    archive.listener = (struct listener){.definitions = &archive.definitions, .builder = builder};
    const struct path definitions = path_printf("%.*s.def", archive.stem, anchor);
    const bool ok = open_anchor(&archive, error) &&
                    read_definitions(&archive, definitions.text, error) &&
                    read_events(&archive, error);
    if (ok)
        finish(&archive, builder);
    builder->failed |= archive.definitions.texts.failed;
    if (archive.reader)
        OTF2_Reader_Close(archive.reader);
    definitions_free(&archive.definitions);
    free(archive.listener.sides.items);
    return ok;
}
