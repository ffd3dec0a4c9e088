#include "folder.h"

#include "../launch.h"
#include "../say.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <vpmt/memory.h>
#include <vpmt/rank.h>
#include <vpmt/region_v1.h>

#define NS_PER_S 1000000000U

struct path {
    char text[PATH_MAX];
};

struct old_log {
    int file;
    bool is_live, is_readable;
    uint64_t began;
    struct vpmt_region header;
    struct vpmt_rank rank;
};

static struct path path_in(const char *folder, const char *name)
{
    struct path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        path.text[0] = '\0';
    return path;
}

static struct path path_of(const char *name)
{
    return path_in(getenv(LAUNCH_FOLDER), name);
}

static struct path draft_path(const char *name, uint64_t began)
{
    char draft[96];
    snprintf(draft, sizeof draft, "%s.%08x.new", name, (uint32_t)began);
    return path_of(draft);
}

/* In UTC, so that every host finds the same name. */
static struct path job_folder(uint64_t began)
{
    char date[32] = "", name[64];
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)(began / NS_PER_S)}, &parts))
        strftime(date, sizeof date, "%Y%m%d-%H%M%S", &parts);
    snprintf(name, sizeof name, VPMT_FOLDER_JOB "%s-%08x", date, (uint32_t)began);
    return path_of(name);
}

/* It never replaces a file, except on a file system that has no links. */
static bool move(const char *from, const char *to)
{
    if (link(from, to) == 0)
        return unlink(from) == 0;
    return (errno == EPERM || errno == EOPNOTSUPP) && rename(from, to) == 0;
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
    return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* So that the ranks of such a job are set aside together. */
static bool read_rank_v1(struct old_log *log)
{
    struct vpmt_v1_region header;
    return read_at(log->file, &header, sizeof header, 0) &&
           read_at(log->file, &log->rank, sizeof log->rank, header.logs[1].end);
}

/* Where locks do not work, every log counts as live. */
static struct old_log open_log(const char *path)
{
    struct old_log log = {.file = open(path, O_RDWR | O_CLOEXEC)};
    if (log.file < 0)
        log.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    log.is_live = flock(log.file, LOCK_SH | LOCK_NB) != 0;
    const bool is_region =
        read_at(log.file, &log.header, sizeof log.header, 0) && log.header.magic == VPMT_MAGIC;
    log.is_readable =
        is_region && log.header.version == VPMT_REGION_VERSION &&
        log.header.check == vpmt_config_check(&log.header.config) &&
        read_at(log.file, &log.rank, sizeof log.rank, log.header.directory[VPMT_SECTION_RANK]);
    struct stat status;
    if (log.is_readable || (is_region && log.header.version == 1 && read_rank_v1(&log)))
        log.began = vpmt_wide_get(&log.rank.began);
    else if (lstat(path, &status) == 0)
        log.began = (uint64_t)status.st_mtime * NS_PER_S;
    return log;
}

static bool is_collected(const struct old_log *log)
{
    const struct vpmt_region *header = &log->header;
    const struct vpmt_receipt wanted = {header->run, header->now.low,
                                        header->processor.log.head & ~VPMT_HEAD_FROZEN,
                                        header->events.head, log->rank.has_ending};
    struct vpmt_receipt found;
    const int file = open(path_of(VPMT_FOLDER_RECEIPTS).text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    const bool is_found =
        read_at(file, &found, sizeof found, (uint64_t)log->header.config.id * sizeof found);
    close(file);
    return is_found && memcmp(&found, &wanted, sizeof found) == 0;
}

static void free_space(const struct old_log *log, uint64_t from, uint64_t to)
{
    if (from < to)
        fallocate(log->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)from,
                  (off_t)(to - from));
}

static void free_zeros(const struct old_log *log, uint64_t from, uint64_t to)
{
    static const uint8_t zeros[4096];
    uint8_t page[sizeof zeros];
    uint64_t at = from -= from % sizeof page;
    for (; at < to && read_at(log->file, page, sizeof page, at); at += sizeof page) {
        if (memcmp(page, zeros, sizeof page) != 0) {
            free_space(log, from, at);
            from = at + sizeof page;
        }
    }
    free_space(log, from, at);
}

/* Frees the disk space that the job never used: the rest of an unfilled ring, its overview, and the
 * rest of each table. */
static void shrink(const struct old_log *log)
{
    const struct vpmt_log *words = &log->header.processor.log;
    const struct vpmt_layout *layout = &words->layout;
    if (!words->laps) {
        const uint64_t each = layout->checkpoint_bytes,
                       overview = layout->checkpoints + layout->segments * each;
        free_space(log, overview + (words->count + 1ULL) * each, overview + layout->slots * each);
        free_space(log, (uint64_t)words->head + sizeof(uint32_t), layout->end);
    }
    const struct vpmt_event_log *events = &log->header.events;
    free_zeros(log, words->layout.end, events->start);
    if (!events->full)
        free_space(log, (uint64_t)events->head + events->record_bytes, events->end);
}

/* Only the rank that makes the subfolder prints the message. */
static void set_aside(const struct old_log *log, const char *name)
{
    const struct path folder = job_folder(log->began);
    if (mkdir(folder.text, 0777) == 0)
        say("the logs of a job that %s are kept in %s",
            log->is_live ? "is still running" : "was not collected", folder.text);
    if (move(path_of(name).text, path_in(folder.text, name).text) && log->is_readable &&
        !log->is_live)
        shrink(log);
}

static void make_way(const char *name, uint64_t began)
{
    const struct path path = path_of(name);
    const struct old_log log = open_log(path.text);
    if (log.file < 0 && errno == ENOENT)
        return;
    if (!log.is_live && log.is_readable && is_collected(&log))
        unlink(path.text);
    else if (log.began != began && (!log.is_live || log.began < began))
        set_aside(&log, name);
    if (log.file >= 0)
        close(log.file);
}

static void remove_if_abandoned(const char *draft)
{
    const int file = open(draft, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
        unlink(draft);
    close(file);
}

void folder_clear(uint64_t began)
{
    DIR *folder = opendir(path_of(".").text);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (fnmatch(VPMT_FOLDER_RANKS, entry->d_name, 0) == 0)
            make_way(entry->d_name, began);
        else if (fnmatch(VPMT_FOLDER_RANKS "*.new", entry->d_name, 0) == 0)
            remove_if_abandoned(path_of(entry->d_name).text);
    }
    if (folder)
        closedir(folder);
}

/* Every block is claimed now, since a store into a hole on a full disk raises SIGBUS. The file
 * stays open, for its lock. */
void *folder_map_draft(const char *name, uint64_t began, uint32_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG; /* trying would raise SIGXFSZ */
        return MAP_FAILED;
    }
    const struct path draft = draft_path(name, began);
    const int file = open(draft.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return MAP_FAILED;
    flock(file, LOCK_EX);
    errno = posix_fallocate(file, 0, size);
    void *memory =
        errno ? MAP_FAILED : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    const int cause = errno;
    if (memory == MAP_FAILED) {
        unlink(draft.text);
        close(file);
    }
    errno = cause;
    return memory;
}

/* A job that began at almost the same time may have taken the name since the folder was cleared. */
bool folder_publish(const char *name, uint64_t began)
{
    const struct path draft = draft_path(name, began), own_folder = job_folder(began);
    const bool was_set_aside = access(own_folder.text, F_OK) == 0;
    if (move(draft.text, (was_set_aside ? path_in(own_folder.text, name) : path_of(name)).text))
        return true;
    make_way(name, began);
    if (move(draft.text, path_of(name).text))
        return true;
    if (mkdir(own_folder.text, 0777) == 0)
        say("another job has the folder, so this one's logs are in %s", own_folder.text);
    return move(draft.text, path_in(own_folder.text, name).text);
}
