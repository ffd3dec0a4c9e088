#include "host/collect/sources/mpi/folder.h"

#include "base/text.h"
#include "base/units.h"
#include "host/collect/sources/dump/dump.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <vpmt/memory.h>
#include <vpmt/rank.h>

struct contents {
    bool has_ranks, has_simulation;
    size_t uncollected_jobs;
};

static bool has_entry(DIR *folder, const char *name)
{
    return faccessat(dirfd(folder), name, F_OK, 0) == 0;
}

static bool is_uncollected_job(DIR *folder, const char *name)
{
    return fnmatch(VPMT_FOLDER_JOB "*", name, 0) == 0 &&
           !has_entry(folder, path_printf("%s/" VPMT_FOLDER_RECEIPTS, name).text);
}

static struct contents list_contents(const char *source)
{
    struct contents contents = {0};
    DIR *folder = opendir(source);
    if (!folder)
        return contents;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        contents.has_ranks |= fnmatch(VPMT_FOLDER_RANKS, entry->d_name, 0) == 0;
        contents.uncollected_jobs += is_uncollected_job(folder, entry->d_name);
    }
    contents.has_simulation =
        has_entry(folder, VPMT_FOLDER_DUMP) || has_entry(folder, VPMT_FOLDER_NETWORK);
    closedir(folder);
    return contents;
}

bool folder_is_of_mpi(const char *source)
{
    const struct contents contents = list_contents(source);
    return contents.has_ranks || contents.uncollected_jobs > 0;
}

static bool fail_mixed(const char *source, struct error *error)
{
    struct buffer word = {0};
    text_add_shell_word(&word, source);
    const char *folder = buffer_text(&word);
    error_format(error,
                 "%s holds both an MPI job and a simulation, which are two runs. Collect one:\n"
                 "  vpmt-collect %s/" VPMT_FOLDER_RANK "*" VPMT_DUMP_EXTENSION "\n"
                 "  vpmt-collect %s/" VPMT_FOLDER_DUMP " --net %s/" VPMT_FOLDER_NETWORK,
                 source, folder, folder, folder);
    buffer_free(&word);
    return false;
}

bool folder_collect(struct raw_regions *raw, const char *source,
                    const struct source_options *options, struct error *error)
{
    const struct contents contents = list_contents(source);
    if (contents.uncollected_jobs > 0)
        warn(raw->warnings,
             "this is the newest job in %s, which also holds %zu uncollected job%s; collect or "
             "delete each folder named " VPMT_FOLDER_JOB "* there",
             source, contents.uncollected_jobs, plural(contents.uncollected_jobs));
    if (contents.has_ranks && contents.has_simulation)
        return fail_mixed(source, error);
    return dump_collect_folder(raw, source, options, error);
}

static struct mapping mapping_of(const struct region *region)
{
    return (struct mapping){region->mapped, region->header.config.size};
}

/* NULL unless the rank's region is in a file that vpmt-mpi named. */
static const char *log_path(const struct region *region)
{
    const struct mapping mapping = mapping_of(region);
    const char *path = mapping_path(&mapping);
    return path && fnmatch(VPMT_FOLDER_RANKS, path_name(path), 0) == 0 ? path : NULL;
}

/* A rank holds a lock on its log. Where locks do not work, every log counts as live. */
bool folder_log_is_live(const struct region *region)
{
    const char *path = log_path(region);
    const int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    const bool is_live = flock(file, LOCK_SH | LOCK_NB) != 0;
    close(file);
    return is_live;
}

void folder_allow_live_log(const struct region *region)
{
    const struct mapping mapping = mapping_of(region);
    if (folder_log_is_live(region))
        mapping_allow_writes(&mapping);
}

static void write_receipt(const struct region *region, const char *log)
{
    const struct region_header *header = &region->header;
    uint32_t has_ending;
    memcpy(&has_ending, region->bytes + header->rank + offsetof(struct vpmt_rank, has_ending),
           sizeof has_ending);
    const struct vpmt_receipt receipt = {header->run, (uint32_t)header->now,
                                         header->first_logs[VPMT_PROCESSOR_LOG].head,
                                         header->events.head, has_ending};
    const struct path path = path_printf("%s/" VPMT_FOLDER_RECEIPTS, path_folder(log).text);
    const int file = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (file < 0)
        return;
    (void)!pwrite(file, &receipt, sizeof receipt, (off_t)(header->config.id * sizeof receipt));
    close(file);
}

/* A failure, as in a read-only folder, only means that the next job keeps the logs. */
void folder_write_receipts(void *raw, enum trace_result result)
{
    const struct raw_regions *logs = raw;
    for (size_t i = 0; result == TRACE_STORED_WHOLE && i < logs->regions.count; i++) {
        const char *log = log_path(&logs->regions.items[i]);
        if (log)
            write_receipt(&logs->regions.items[i], log);
    }
}
