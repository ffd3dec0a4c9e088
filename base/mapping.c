#include "base/mapping.h"

#include "base/stamp.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_COPIED (256 << 20)

struct mapped_file {
    struct mapping mapping; /* first, since it is the key */
    struct stamp stamp;
    bool allows_writes;
    volatile sig_atomic_t has_lost_page;
    char path[];
};

/* A signal handler has only an address to go by, so the process keeps one tree of them. */
static void *files;
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*report_loss)(const char *path);

/* Ranges that overlap compare equal, so an address finds its mapping. */
static int by_address(const void *first, const void *second)
{
    const struct mapping *a = first, *b = second;
    if ((uintptr_t)a->data + a->size <= (uintptr_t)b->data)
        return -1;
    return (uintptr_t)b->data + b->size <= (uintptr_t)a->data;
}

/* NULL for a copy or an empty file. */
static struct mapped_file *file_of(const struct mapping *part)
{
    pthread_mutex_lock(&files_lock);
    struct mapped_file **found = (struct mapped_file **)tfind(part, &files, by_address);
    struct mapped_file *file = found && part->data ? *found : NULL;
    pthread_mutex_unlock(&files_lock);
    return file;
}

/* A file on a compressing file system also has few blocks, so look for a hole. */
static bool is_mostly_holes(int file, const struct stat *status)
{
    return status->st_blocks * S_BLKSIZE < status->st_size / 4 &&
           lseek(file, 0, SEEK_HOLE) < status->st_size;
}

static bool map(int file, const struct stat *status, const char *path, struct mapping *mapping,
                struct error *error)
{
    const size_t size = (size_t)status->st_size, path_size = strlen(path) + 1;
    struct mapped_file *entry = calloc(1, sizeof *entry + path_size);
    void *data = entry ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (data == MAP_FAILED) {
        free(entry);
        return fail_errno(error, "cannot map %s", path);
    }
    /* Reading ahead would fill the page cache with zeros. */
    if (is_mostly_holes(file, status))
        madvise(data, size, MADV_RANDOM);
    entry->mapping = *mapping = (struct mapping){data, size};
    entry->stamp = stamp_of_status(status);
    memcpy(entry->path, path, path_size);
    pthread_mutex_lock(&files_lock);
    const bool is_listed = tsearch(entry, &files, by_address);
    pthread_mutex_unlock(&files_lock);
    if (is_listed)
        return true;
    free(entry);
    file_unmap(mapping);
    return fail_memory(error);
}

static bool copy(int file, const struct stat *status, const char *path, struct mapping *mapping,
                 struct error *error)
{
    const size_t size = (size_t)status->st_size;
    uint8_t *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return map(file, status, path, mapping, error);
    madvise(data, size, MADV_HUGEPAGE); /* page faults would take longer than the copying */
    size_t done = 0;
    for (ssize_t count; done < size && (count = read(file, data + done, size - done)) > 0;)
        done += (size_t)count;
    *mapping = (struct mapping){data, size};
    const bool ok = stamp_check(stamp_of_status(status), stamp_of_open_file(file), path, error) &&
                    (done == size || fail_errno(error, "cannot read %s", path));
    if (!ok)
        file_unmap(mapping);
    return ok;
}

static bool take_open_file(int file, const char *path, off_t most_copied, struct mapping *mapping,
                           struct error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail_errno(error, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is %s; name an ordinary file", path,
                    S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    return status.st_size == 0 ||
           (status.st_size <= most_copied ? copy : map)(file, &status, path, mapping, error);
}

static bool take_file(const char *path, off_t most_copied, struct mapping *mapping,
                      struct error *error)
{
    *mapping = (struct mapping){0};
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return fail_errno(error, "cannot open %s", path);
    const bool ok = take_open_file(file, path, most_copied, mapping, error);
    close(file);
    return ok;
}

bool file_map(const char *path, struct mapping *mapping, struct error *error)
{
    return take_file(path, 0, mapping, error);
}

bool file_load(const char *path, struct mapping *mapping, struct error *error)
{
    return take_file(path, MOST_COPIED, mapping, error);
}

void file_unmap(struct mapping *mapping)
{
    if (!mapping->data)
        return;
    struct mapped_file *file = file_of(mapping);
    pthread_mutex_lock(&files_lock);
    tdelete(mapping, &files, by_address);
    pthread_mutex_unlock(&files_lock);
    free(file);
    munmap((void *)mapping->data, mapping->size);
    *mapping = (struct mapping){0};
}

void file_set_aside(const uint8_t *bytes, size_t size)
{
    const size_t before = (uintptr_t)bytes % (size_t)getpagesize();
    madvise((void *)(bytes - before), before + size, MADV_DONTNEED);
}

const char *mapping_path(const struct mapping *mapping)
{
    const struct mapped_file *file = file_of(mapping);
    return file ? file->path : NULL;
}

void mapping_allow_writes(const struct mapping *mapping)
{
    struct mapped_file *file = file_of(mapping);
    if (file)
        file->allows_writes = true;
}

/* A file that was removed, or replaced under its name, still has the bytes that we mapped. */
static bool check(const struct mapped_file *file, struct error *error)
{
    struct stamp now = stamp_of_path(file->path);
    if (file->allows_writes)
        now.modified = file->stamp.modified;
    const bool is_written = now.inode == file->stamp.inode && !stamp_is_same(now, file->stamp);
    return !(is_written || file->has_lost_page) || fail(error, "%s" STAMP_CHANGED, file->path);
}

bool mapping_check(const struct mapping *mapping, struct error *error)
{
    const struct mapped_file *file = file_of(mapping);
    return !file || check(file, error);
}

struct checking {
    bool ok;
    struct error *error;
};

static void check_once(const void *node, VISIT visit, void *context)
{
    struct checking *checking = context;
    if (checking->ok && (visit == postorder || visit == leaf))
        checking->ok = check(*(const struct mapped_file *const *)node, checking->error);
}

bool mapping_check_all(struct error *error)
{
    struct checking checking = {true, error};
    pthread_mutex_lock(&files_lock);
    twalk_r(files, check_once, &checking);
    pthread_mutex_unlock(&files_lock);
    return checking.ok;
}

static bool supply_zeros(char *address)
{
    const size_t size = (size_t)getpagesize();
    return mmap(address - (uintptr_t)address % size, size, PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

/* No thread reads a mapping while it holds the lock, so taking that here is safe. */
static void note_fault(int number, siginfo_t *fault, void *context)
{
    (void)context;
    struct mapped_file *file =
        fault->si_code == BUS_ADRERR ? file_of(&(struct mapping){fault->si_addr, 1}) : NULL;
    if (file)
        file->has_lost_page = true;
    if (file && report_loss)
        report_loss(file->path);
    if (!file || !supply_zeros(fault->si_addr)) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void mapping_catch_losses(void (*on_loss)(const char *path))
{
    report_loss = on_loss;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = note_fault, .sa_flags = SA_SIGINFO},
              NULL);
}
