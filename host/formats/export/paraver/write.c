/* Writes a .prv with its .pcf and .row. None replaces an old file until all three are written. */
#include "host/formats/export/writer.h"

#include "base/file.h"
#include "base/output.h"
#include "base/stamp.h"
#include "base/text.h"
#include "base/units.h"
#include "host/formats/export/paraver/plan.h"
#include "host/formats/import/paraver/blocks.h"
#include "host/formats/import/paraver/paraver.h"
#include "host/formats/import/reader.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FILE_PCF, FILE_ROW, FILE_PRV, FILE_COUNT };

static const struct {
    uint32_t number, colour;
    const char *name;
} plain_states[] = {
    {STATE_IDLE, 0x75C3FF, "Idle"},
    {STATE_RUNNING, 0x0000FF, "Running"},
    {STATE_UNKNOWN, 0x808080, "Unknown: no record"},
    {STATE_OVERVIEW, 0x9070C0, "Overview: partly running, see event 77000002"},
};

static void put_label(FILE *stream, uint64_t number, const char *text)
{
    fprintf(stream, "%" PRIu64 "    ", number);
    text_print(stream, text);
    fputc('\n', stream);
}

static void put_colour(FILE *stream, size_t state, uint32_t colour)
{
    if (colour != NET_NONE)
        fprintf(stream, "%zu    {%u,%u,%u}\n", state, colour >> 16 & 0xFF, colour >> 8 & 0xFF,
                colour & 0xFF);
}

static void put_type(FILE *stream, uint64_t type, const char *name)
{
    fputs("\n\nEVENT_TYPE\n0    ", stream);
    put_label(stream, type, name);
}

static void put_values(FILE *stream, const struct names *names)
{
    fputs("VALUES\n0    End\n", stream);
    for (size_t i = 0; i < names->texts.count; i++)
        put_label(stream, i + 1, names->texts.items[i]);
}

static void put_states(const struct run *run, FILE *stream)
{
    fputs("STATES\n", stream);
    for (size_t i = 0; i < COUNT_OF(plain_states); i++)
        put_label(stream, plain_states[i].number, plain_states[i].name);
    for (size_t i = 0; i < run->states.count; i++)
        put_label(stream, STATE_FIRST_NAMED + i, run->states.items[i].name);
    fputs("\n\nSTATES_COLOR\n", stream);
    for (size_t i = 0; i < COUNT_OF(plain_states); i++)
        put_colour(stream, plain_states[i].number, plain_states[i].colour);
    for (size_t i = 0; i < run->states.count; i++)
        put_colour(stream, STATE_FIRST_NAMED + i, run->states.items[i].colour);
    put_type(stream, TYPE_RUNNING_IN, "Running in");
    fputs("VALUES\n0    Running\n", stream);
    for (size_t i = 0; i < run->states.count; i++)
        if (run->states.items[i].is_running)
            put_label(stream, STATE_FIRST_NAMED + i, run->states.items[i].name);
    put_type(stream, TYPE_OVERVIEW_BUSY, "Running time in this overview state (ns)");
}

static void put_links(const struct run *run, enum track track, FILE *stream)
{
    const struct phrase name = export_track_name(track);
    put_type(stream, prv_links_type(track),
             phrase("%c%.99s waiting or in use", toupper(*name.text), name.text + 1).text);
    fputs("VALUES\n", stream);
    struct span_name room;
    for (uint32_t bits = 0; bits < LINKS_UNKNOWN; bits++)
        put_label(stream, bits, export_span_name(run, track, bits, &room));
    put_label(stream, LINKS_UNKNOWN, phrase("%.99s unknown", name.text).text);
    put_label(stream, LINKS_OVERVIEW, phrase("%.99s in overview", name.text).text);
}

static void put_pcf(const struct prv_plan *plan, FILE *stream)
{
    const struct run *run = trace_run(plan->trace);
    fprintf(stream,
            "DEFAULT_OPTIONS\n\nLEVEL               THREAD\nUNITS               NANOSEC\n\n\n"
            "DEFAULT_SEMANTIC\n\nTHREAD_FUNC         State As Is\n\n\n");
    put_states(run, stream);
    uint32_t tracks = 1U << TRACK_LINKS;
    for (uint32_t node = 0; node < run->nodes.count; node++)
        tracks |= export_link_tracks(plan->trace, node);
    for_each_track (track, tracks)
        put_links(run, track, stream);
    put_type(stream, TYPE_MARK, "Mark");
    put_values(stream, &plan->marks);
    put_type(stream, TYPE_FIRST_PHASE, "Phase");
    for (uint32_t lane = 1; lane < plan->phase_lanes; lane++)
        fprintf(stream, "0    %u    Phase, level %u\n", TYPE_FIRST_PHASE + lane, lane + 1);
    put_values(stream, &plan->phases);
    for (size_t i = 0; i < plan->counters.texts.count; i++)
        put_type(stream, TYPE_FIRST_COUNTER + i + 1, plan->counters.texts.items[i]);
    fputc('\n', stream);
}

static void put_row(const struct run *run, FILE *stream)
{
    static const char *const levels[] = {"TASK", "THREAD"};
    for (size_t level = 0; level < COUNT_OF(levels); level++) {
        fprintf(stream, "%sLEVEL %s SIZE %zu\n", level ? "\n" : "", levels[level],
                run->nodes.count);
        for (size_t i = 0; i < run->nodes.count; i++) {
            text_print(stream, run->nodes.items[i].name);
            fputc('\n', stream);
        }
    }
}

static ssize_t write_compressed(void *file, const char *data, size_t size)
{
    return (ssize_t)gzfwrite(data, 1, size, file);
}

static bool put_compressed(struct prv_plan *plan, const struct output *output, struct error *error)
{
    const int descriptor = dup(fileno(output->stream));
    gzFile file = gzdopen(descriptor, "wb3");
    FILE *stream =
        file ? fopencookie(file, "w", (cookie_io_functions_t){.write = write_compressed}) : NULL;
    const bool ok = stream && prv_plan_write_records(plan, stream, error);
    bool is_written = stream && !ferror(stream);
    is_written &= stream && fclose(stream) == 0;
    is_written &= (file ? gzclose(file) : close(descriptor)) == 0;
    return is_written ? ok : fail_errno(error, "cannot write %s", output->path);
}

static struct path part_of(const char *path, size_t part)
{
    return part == FILE_PRV ? path_printf("%s", path)
                            : paraver_companion(path, part == FILE_PCF ? ".pcf" : ".row");
}

static bool rename_part(const char *from, const char *to, size_t part)
{
    return file_rename_new(part_of(from, part).text, part_of(to, part).text) || errno == ENOENT;
}

/* All or none. */
static bool rename_parts(const char *from, const char *to)
{
    size_t left = FILE_COUNT;
    while (left > 0 && rename_part(from, to, left - 1))
        left--;
    if (left == 0)
        return true;
    const int cause = errno;
    for (size_t part = left; part < FILE_COUNT; part++)
        rename_part(to, from, part);
    errno = cause;
    return false;
}

/* Our comment follows the header, which may fill the first block. */
static bool is_own(const char *path)
{
    struct blocks blocks;
    struct error unread;
    bool ok = blocks_open(&blocks, path, NULL, &unread) && blocks_read(&blocks, &unread) &&
              blocks.next < blocks.end;
    if (ok)
        blocks.next = (const char *)rawmemchr(blocks.next, '\n') + 1;
    ok = ok && (blocks.next < blocks.end || blocks_read(&blocks, &unread)) &&
         text_starts_with(blocks.next, OWN_COMMENT);
    blocks_close(&blocks);
    return ok;
}

/* A .prv that another tool recorded cannot be made again, so it is kept, as in app.1.prv. */
static bool back_up(const char *path, const struct warnings *warnings, struct error *error)
{
    if (stamp_of_path(path).size == 0 || is_own(path))
        return true;
    const char *extension = path_has_extension(path, ".gz") ? ".prv.gz" : ".prv";
    for (unsigned number = 1;; number++) {
        const struct path kept = path_numbered(path, extension, number);
        if (rename_parts(path, kept.text)) {
            warn(warnings, OUTPUT_KEPT, path, kept.text);
            return true;
        }
        if (errno != EEXIST)
            return fail_errno(error, "cannot rename the earlier %s", path);
    }
}

static bool put_all(struct prv_plan *plan, const struct destination *destination,
                    struct output *outputs, struct error *error)
{
    put_pcf(plan, outputs[FILE_PCF].stream);
    put_row(trace_run(plan->trace), outputs[FILE_ROW].stream);
    bool ok = path_has_extension(destination->path, ".gz")
                  ? put_compressed(plan, &outputs[FILE_PRV], error)
                  : prv_plan_write_records(plan, outputs[FILE_PRV].stream, error);
    for (size_t i = 0; ok && i < FILE_COUNT; i++)
        ok = output_flush(&outputs[i], error);
    ok = ok && mapping_check_all(error) && back_up(destination->path, destination->warnings, error);
    for (size_t i = 0; ok && i < FILE_COUNT; i++)
        ok = output_commit(&outputs[i], error);
    if (ok && plan->overviews > 0)
        warn(destination->warnings,
             "only totals survive for %zu span%s; Paraver shows that time as state %d, and counts "
             "none of it as running",
             plan->overviews, plural(plan->overviews), STATE_OVERVIEW);
    if (ok && plan->lone_calls > 0)
        warn(destination->warnings,
             "Paraver has only whole messages between nodes, so %zu call%s became marks",
             plan->lone_calls, plural(plan->lone_calls));
    return ok;
}

/* NAME.prv and NAME.prv.gz have the same .pcf and .row. */
static bool check_companions(const struct destination *destination, struct error *error)
{
    const char *path = destination->path, *source = destination->source_path;
    const struct path twin =
        paraver_companion(path, path_has_extension(path, ".gz") ? ".prv" : ".prv.gz");
    const bool replaces_source =
        destination->source_reader == &paraver_reader &&
        file_is_same(part_of(path, FILE_PCF).text, part_of(source, FILE_PCF).text);
    if (replaces_source || access(twin.text, F_OK) == 0)
        return fail(error, "%s would replace the .pcf and .row of %s; give the output another name",
                    path, replaces_source ? source : twin.text);
    return true;
}

static bool write_paraver(const struct trace *trace, const struct destination *destination,
                          struct error *error)
{
    struct output outputs[FILE_COUNT] = {0};
    struct prv_plan plan = {0};
    bool ok = check_companions(destination, error);
    for (size_t i = FILE_COUNT; ok && i-- > 0;)
        ok = output_open(&outputs[i], part_of(destination->path, i).text, error);
    ok = ok && prv_plan_make(&plan, trace, error) && put_all(&plan, destination, outputs, error);
    for (size_t i = 0; i < FILE_COUNT; i++)
        output_abandon(&outputs[i]);
    prv_plan_free(&plan);
    return ok;
}

const struct writer paraver_writer = {"Paraver, with a .pcf and a .row; .prv.gz is compressed",
                                      {".prv", ".prv.gz"},
                                      .write_files = write_paraver};
