#include "host/view/app/movie.h"

#include "base/file.h"
#include "base/output.h"
#include "base/process.h"
#include "base/progress.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

/* Players want 4:2:0 colour, and that needs even sides. */
#define FOR_PLAYERS "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p"
#define WITH_PALETTE "split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"

static const struct container {
    const char *extension, *name, *filter;
} containers[] = {
    {".mp4", "mp4", FOR_PLAYERS}, {".webm", "webm", FOR_PLAYERS}, {".mkv", "matroska", FOR_PLAYERS},
    {".mov", "mov", FOR_PLAYERS}, {".gif", "gif", WITH_PALETTE},
};

/* "file:" keeps a name with a dash or a colon from being an option or a protocol. Without
 * -xerror, a disk that fills up at the movie's end counts as success. */
static bool start_ffmpeg(const struct movie *movie, const struct container *container,
                         const struct canvas *canvas, const char *temporary, int input,
                         pid_t *process, struct error *error)
{
    const struct phrase size = phrase("%dx%d", canvas->width, canvas->height);
    const struct phrase rate = phrase("%" PRId64, movie->fps);
    const char *pixel = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "bgr0" : "0rgb";
    char *target = string_printf("file:%s", temporary);
    /* clang-format off */
    const char *const arguments[] = {
        "ffmpeg", "-loglevel", "error", "-xerror", "-y",
        "-f", "rawvideo", "-pixel_format", pixel, "-video_size", size.text, "-framerate", rate.text,
        "-i", "pipe:0", "-vf", container->filter, "-f", container->name, target, NULL};
    /* clang-format on */
    const bool is_started = target
                                ? process_start(arguments, (int[]){input, -1, -1}, process, error)
                                : fail_memory(error);
    free(target);
    return is_started;
}

static bool send_frames(const struct movie *movie, struct app *app, struct canvas *canvas,
                        FILE *stream)
{
    struct view *view = app_view(app);
    const int64_t start = view->playhead, end = view_whole_run(view).to;
    const size_t pixels = (size_t)canvas->width * (size_t)canvas->height;
    struct progress progress = {0};
    progress_begin(&progress, "Making the movie");
    bool is_sent = true;
    for (int64_t frame = 0; frame < movie->frame_count && is_sent; frame++) {
        const int64_t frames_left = movie->frame_count - 1 - frame;
        const double part_left = (double)frames_left / (double)MAX(movie->frame_count - 1, 1);
        view_seek(view, end - (int64_t)((double)(end - start) * part_left));
        app_sync(app, app_screen(app));
        app_draw(app, canvas);
        is_sent = !*movie->is_interrupted &&
                  fwrite(canvas->pixels, sizeof *canvas->pixels, pixels, stream) == pixels;
        progress_update(&progress, (uint64_t)frame + 1, (uint64_t)movie->frame_count);
    }
    progress_end(&progress);
    return is_sent;
}

static bool encode(const struct movie *movie, const struct container *container, struct app *app,
                   struct canvas *canvas, const char *temporary, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot run ffmpeg");
    pid_t process = 0;
    const bool is_started =
        start_ffmpeg(movie, container, canvas, temporary, ends[0], &process, error);
    close(ends[0]);
    FILE *stream = is_started ? fdopen(ends[1], "w") : NULL;
    bool is_sent = stream && send_frames(movie, app, canvas, stream);
    if (is_started && *movie->is_interrupted)
        kill(process, SIGKILL);
    is_sent &= (stream ? fclose(stream) : close(ends[1])) == 0;
    if (!is_started)
        return false;
    const int exit_code = process_wait(process);
    if (*movie->is_interrupted)
        return fail(error, "interrupted, so %s was not written", movie->path);
    return (is_sent && exit_code == 0) || fail(error,
                                               "ffmpeg could not make %s; check the disk's space, "
                                               "or try another format or a smaller --size",
                                               movie->path);
}

bool movie_save(const struct movie *movie, struct app *app, struct canvas *canvas,
                struct error *error)
{
    const struct container *container = NULL;
    for (size_t i = 0; i < COUNT_OF(containers); i++)
        if (path_has_extension(movie->path, containers[i].extension))
            container = &containers[i];
    if (!container)
        return fail(error,
                    "cannot tell what kind of movie %s is; end its name in .mp4, .webm, .mkv, "
                    ".mov or .gif",
                    movie->path);
    struct output output;
    if (!output_open(&output, movie->path, error))
        return false;
    if (encode(movie, container, app, canvas, output_writable_path(&output), error))
        return output_commit(&output, error);
    output_abandon(&output);
    return false;
}
