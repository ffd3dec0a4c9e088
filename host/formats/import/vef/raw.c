/* Reads the folder that VEF's tracer writes: VEFT.main, and each task's MPI calls in N.veft. */
#include "base/file.h"
#include "base/id_map.h"
#include "base/source.h"
#include "base/text.h"
#include "host/formats/import/reader.h"
#include "host/trace/file/bytes.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAIN_NAME "VEFT.main"

/* A call is start, end (8 bytes each), peer, size, tag, request (4), type (2) and any padding. */
enum { END_OFFSET = 8, TYPE_OFFSET = 32 };

/* A task's start on the wall clock, and its start and end on its own. */
struct task_times {
    int64_t wall_start, start, end;
};

struct folder {
    const char *path;
    struct trace_builder *builder;
    ARRAY(struct task_times) task_times;
    int64_t wall_start; /* the earliest */
    struct id_map states;
    size_t overlaps;
};

/* One more than the highest N. */
static size_t count_tasks(const char *path)
{
    size_t count = 0;
    DIR *entries = opendir(path);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        char *end;
        const unsigned long task = strtoul(entry->d_name, &end, 10);
        if (end > entry->d_name && strcmp(end, ".veft") == 0)
            count = MAX(count, MIN(task, NET_MAX_NODES) + 1);
    }
    if (entries)
        closedir(entries);
    return count;
}

static bool read_field(const struct source *source, const char *line, const char *key,
                       int64_t *value, struct error *error)
{
    const char *at = memmem(line, strcspn(line, "\n"), key, strlen(key));
    char *end = NULL;
    *value = at ? strtoll(at + strlen(key), &end, 10) : -1;
    return (*value >= 0 && end > at + strlen(key) && strchr(": \t\n", *end)) ||
           source_fail(source, at ? at : line, error,
                       "this task needs %s and a time in nanoseconds; mend the line, or remove "
                       "the file to load the tasks unaligned",
                       key + 1);
}

static bool read_task_times(struct folder *folder, const char *path, struct error *error)
{
    struct source source;
    if (!source_read(&source, path, SIZE_MAX / 4, error))
        return false;
    bool ok = true;
    for (const char *line = source.text; ok && (line = strstr(line, "Node:"));
         line = strchrnul(line, '\n')) {
        struct task_times times;
        ok = read_field(&source, line, ":RI:", &times.wall_start, error) &&
             read_field(&source, line, ":TI:", &times.start, error) &&
             read_field(&source, line, ":TF:", &times.end, error) &&
             (array_push(&folder->task_times, times) || fail_memory(error));
        folder->wall_start = MIN(folder->wall_start, times.wall_start);
    }
    source_free(&source);
    return ok;
}

/* The padding depends on the tracer's compiler. The right size is the one with times in order. */
static size_t call_size(struct mapping file)
{
    static const size_t sizes[] = {40, 36, 34};
    size_t best = 0, best_score = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t count = 0;
        uint64_t before = 0;
        for (; (count + 1) * sizes[i] <= file.size; count++) {
            const uint8_t *call = file.data + count * sizes[i];
            const uint64_t start = load_fixed(call, 8), end = load_fixed(call + END_OFFSET, 8);
            if (end < start || end < before || end - start > BUILDER_LATEST_TIME)
                break;
            before = end;
        }
        const size_t score = 2 * count + (file.size % sizes[i] == 0);
        if (score > best_score)
            best = i, best_score = score;
    }
    return sizes[best];
}

static uint32_t state_of(struct folder *folder, uint64_t type)
{
    uint32_t state = id_map_get(&folder->states, type);
    if (state == ID_ABSENT) {
        const struct phrase name = phrase("MPI call %" PRIu64, type);
        state = build_add_state(folder->builder, name.text, false, NET_NONE);
        folder->builder->failed |= !id_map_set(&folder->states, type, state);
    }
    return state;
}

static bool read_calls(struct folder *folder, uint32_t id, const char *path, struct mapping file,
                       struct error *error)
{
    struct trace_builder *builder = folder->builder;
    struct run_node *node = &builder->run.nodes.items[id];
    const size_t size = call_size(file);
    const struct task_times *times =
        id < folder->task_times.count ? &folder->task_times.items[id] : NULL;
    int64_t now = times ? MIN(times->wall_start - folder->wall_start, BUILDER_LATEST_TIME) : 0;
    const uint64_t shift = times               ? (uint64_t)now - (uint64_t)times->start
                           : file.size >= size ? -load_fixed(file.data, 8)
                                               : 0;
    for (size_t at = 0; at + size <= file.size; at += size) {
        const int64_t start = (int64_t)(load_fixed(file.data + at, 8) + shift);
        const int64_t end = (int64_t)(load_fixed(file.data + at + END_OFFSET, 8) + shift);
        if (end < start || start < -BUILDER_LATEST_TIME || end > BUILDER_LATEST_TIME)
            return fail(error, "%s: call %zu has impossible times; copy or record the folder again",
                        path, at / size + 1);
        folder->overlaps += start < now;
        build_span(builder, id, now, MAX(start, now), SPAN_RUNNING);
        build_span(builder, id, MAX(start, now), MAX(end, now),
                   state_of(folder, load_fixed(file.data + at + TYPE_OFFSET, 2)));
        now = MAX(end, now);
    }
    node->clock_error = RUN_UNKNOWN;
    node->since = now;
    if (file.size % size || file.size == 0) {
        build_note(builder, "%s is cut short after %zu calls; the rest shows as unknown", path,
                   file.size / size);
        builder->is_damaged = true;
        node->status = NODE_RUNNING;
        node->reason = "its file is cut short";
    } else if (times) {
        node->since = CLAMP((int64_t)((uint64_t)times->end + shift), now, BUILDER_LATEST_TIME);
        build_span(builder, id, now, node->since, SPAN_RUNNING);
    }
    return true;
}

static bool read_task(struct folder *folder, uint32_t id, struct error *error)
{
    if (build_add_node(folder->builder, phrase("task %" PRIu32, id).text, error) == NET_NONE)
        return false;
    struct run_node *node = &folder->builder->run.nodes.items[id];
    node->sent = node->received = (struct run_traffic){RUN_UNKNOWN, RUN_UNKNOWN};
    const struct path path = path_printf("%s/%" PRIu32 ".veft", folder->path, id);
    struct mapping file;
    build_add_input(folder->builder, path.text);
    if (!file_map(path.text, &file, error)) {
        node->status = NODE_MISSING;
        node->reason = names_keep(&folder->builder->run.texts, error->text);
        return true;
    }
    const bool ok = read_calls(folder, id, path.text, file, error);
    file_unmap(&file);
    return ok;
}

static bool read_folder(struct folder *folder, struct progress *progress, struct error *error)
{
    struct trace_builder *builder = folder->builder;
    const size_t with_files = count_tasks(folder->path),
                 count = MAX(with_files, folder->task_times.count);
    if (with_files == 0)
        return fail(error, "%s holds no file like 0.veft; name the tracer's folder", folder->path);
    for (uint32_t id = 0; id < count; id++) {
        progress_update(progress, id, count);
        if (!read_task(folder, id, error))
            return false;
    }
    progress_end(progress);
    for (uint32_t id = 0; id < count; id++)
        if (builder->run.nodes.items[id].status == NODE_RUNNING)
            build_span(builder, id, builder->run.nodes.items[id].since, builder->run.duration,
                       SPAN_UNKNOWN);
    if (folder->task_times.count < count)
        build_note(builder, "tasks with no line in " MAIN_NAME ", drawn from their first call: %zu",
                   count - folder->task_times.count);
    if (folder->overlaps)
        build_note(builder, "calls that began before their task or the call before had: %zu",
                   folder->overlaps);
    build_note(builder, "the kinds of call in a .veft are not known, so it shows no messages; for "
                        "those, open the .vef that is made from it");
    return true;
}

static bool read_raw(struct trace_builder *builder, const char *path,
                     const struct read_options *options, struct error *error)
{
    const struct path own = file_is_folder(path) ? path_printf("%s", path) : path_folder(path);
    const struct path main_path = path_printf("%s/" MAIN_NAME, own.text);
    struct folder folder = {own.text, builder, .wall_start = INT64_MAX};
    const bool ok =
        (access(path, R_OK) == 0 || fail_errno(error, "cannot read %s", path)) &&
        (access(main_path.text, F_OK) != 0 || read_task_times(&folder, main_path.text, error)) &&
        read_folder(&folder, options->progress, error);
    id_map_free(&folder.states);
    free(folder.task_times.items);
    return ok;
}

static bool recognises(const char *path, const char *head)
{
    (void)head;
    return strcmp(path_name(path), MAIN_NAME) == 0 || count_tasks(path) > 0;
}

const struct reader veft_reader = {
    "raw VEF", "a folder of N.veft files, or its " MAIN_NAME, {".veft"}, recognises, read_raw};
