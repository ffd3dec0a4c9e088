/* Changes a script. An included file that needs a change is copied into the output in place of its
 * #INCLUDE, since other configurations may share the original. */
#include "netdesc/inmos/occam/rewrite.h"

void occam_edit(struct occam_rewrite *rewrite, uint32_t file, const char *from, const char *to,
                const char *text)
{
    struct occam_file_edits *own = &rewrite->files[file];
    const struct occam_edit edit = {from, to, names_keep(&rewrite->texts, text), own->list.count};
    rewrite->failed |= rewrite->texts.failed || !array_push(&own->list, edit);
}

/* The spaces go after the line's own indentation, since a tab after them would absorb them. */
void occam_edits_indent(struct occam_rewrite *rewrite, uint32_t file, const char *from,
                        const char *to)
{
    for (const char *at = from; at < to; at += *at == '\n') {
        at += strspn(at, " \t");
        if (*at != '\n')
            occam_edit(rewrite, file, at, at, "  ");
        at += strcspn(at, "\n");
    }
}

int occam_own_indent(const struct script *script, size_t index)
{
    const struct occam_line *lines = script->lines.items, *line = &lines[index];
    return (int)(line->indent -
                 (line->file ? lines[script->files.items[line->file].included_at].indent : 0));
}

static int compare_edits(const void *first, const void *second)
{
    const struct occam_edit *a = first, *b = second;
    return a->from != b->from ? ORDER(a->from, b->from)
           : a->to != b->to   ? ORDER(a->to, b->to)
                              : ORDER(a->order, b->order);
}

static void add_edited(struct buffer *text, const struct source *source,
                       const struct occam_file_edits *own)
{
    const char *at = source->text;
    for (size_t i = 0; i < own->list.count; i++) {
        const struct occam_edit *edit = &own->list.items[i];
        buffer_add(text, at, (size_t)(edit->from - at));
        buffer_add_text(text, edit->text);
        at = edit->to;
    }
    buffer_add_text(text, at);
}

static void copy_into_parent(struct occam_rewrite *rewrite, size_t number)
{
    const struct script *script = &rewrite->interp.script;
    const struct occam_file *file = &script->files.items[number];
    const struct occam_line *line = &script->lines.items[file->included_at];
    const int indent = occam_own_indent(script, file->included_at);
    struct buffer text = {0}, fold = {0};
    add_edited(&text, file->source, &rewrite->files[number]);
    for (const char *at = buffer_text(&text); *at; at += *at == '\n') {
        const int blanks = (int)strspn(at, " \t"), rest = (int)strcspn(at + blanks, "\n");
        buffer_printf(&fold, "\n%.*s%*s%.*s", blanks, at, rest ? indent : 0, "", rest, at + blanks);
        at += blanks + rest;
    }
    buffer_printf(&fold, "\n%*s--}}}", indent, "");
    const char *directive = script_tokens(script, file->included_at)->at;
    occam_edit(rewrite, line->file, directive, directive, "--{{{  ");
    occam_edit(rewrite, line->file, line->end, line->end, buffer_text(&fold));
    rewrite->failed |= text.failed || fold.failed;
    rewrite->files[number].is_copied = true;
    buffer_free(&text);
    buffer_free(&fold);
}

bool occam_edits_apply(struct occam_rewrite *rewrite, struct source_editor *editor,
                       struct error *error)
{
    const struct script *script = &rewrite->interp.script;
    for (size_t i = script->files.count - 1; !rewrite->failed && i > 0; i--) {
        if (rewrite->files[i].list.count == 0)
            continue;
        array_sort(&rewrite->files[i].list, compare_edits);
        copy_into_parent(rewrite, i);
        warn(rewrite->interp.warnings,
             "%s needs changes, so the output holds a copy of it; later edits to that file will "
             "not reach the copy",
             script->files.items[i].source->path);
    }
    if (rewrite->failed)
        return fail_memory(error);
    array_sort(&rewrite->files->list, compare_edits);
    for (size_t i = 0; i < rewrite->files->list.count; i++) {
        const struct occam_edit *edit = &rewrite->files->list.items[i];
        source_replace(editor, edit->from, edit->to, edit->text);
    }
    return true;
}
