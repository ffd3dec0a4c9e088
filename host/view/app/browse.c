#include "host/view/app/browse.h"

#include "base/file.h"
#include "host/formats/import.h"
#include "host/view/widgets/prompt.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct phrase with_home(const char *text)
{
    const char *home = getenv("HOME");
    const bool is_home = home && text[0] == '~' && (text[1] == '/' || !text[1]);
    return is_home ? phrase("%s%s", home, text + 1) : phrase("%s", text);
}

/* Runs come before folders, since only the first few choices are shown. */
static void suggest(struct view *view, const char *text)
{
    const char *start = path_name(text);
    const struct phrase folder = phrase("%.*s", (int)(start - text), text);
    struct dirent **entries = NULL;
    const int count =
        scandir(phrase("%s.", with_home(folder.text).text).text, &entries, NULL, versionsort);
    for (int wants_folders = 0; wants_folders <= 1; wants_folders++) {
        for (int i = 0; i < count; i++) {
            const char *name = entries[i]->d_name;
            const bool is_hidden = name[0] == '.' && (start[0] != '.' || !name[1]);
            if (is_hidden || strncasecmp(name, start, strlen(start)) != 0)
                continue;
            const struct phrase path = phrase("%s%s", folder.text, name);
            const bool is_folder = file_is_folder(with_home(path.text).text);
            if (wants_folders ? is_folder : !is_folder && import_knows_name(name))
                prompt_offer(&view->prompt, phrase("%s%s", path.text, is_folder ? "/" : "").text);
        }
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
}

static bool choose(struct view *view, const char *answer, bool is_beside, struct error *error)
{
    const struct phrase path = with_home(answer);
    if (!*answer)
        return fail(error, "type the name of a run, or pick one with Down");
    if (file_is_folder(path.text))
        browse_open(view, phrase("%s%s", answer, *path_name(answer) ? "/" : "").text, is_beside);
    else
        ((struct screen *)view)->request =
            (struct app_request){is_beside ? REQUEST_OPEN_BESIDE : REQUEST_OPEN, path};
    return true;
}

static bool accept_alone(struct view *view, const char *answer, struct error *error)
{
    return choose(view, answer, false, error);
}

static bool accept_beside(struct view *view, const char *answer, struct error *error)
{
    return choose(view, answer, true, error);
}

void browse_open(struct view *view, const char *text, bool is_beside)
{
    static const char hint[] = "Tab completes, Down picks, Return opens; ../ is the folder above";
    static const struct question alone = {"Open a run", hint, suggest, accept_alone};
    static const struct question beside = {"Open a run beside this one", hint, suggest,
                                           accept_beside};
    prompt_open(view, is_beside ? &beside : &alone, text);
}
