/* The findings page's state: the diagnosis, and the paragraphs that word it. */
#ifndef HOST_VIEW_PAGES_FINDINGS_TEXT_H
#define HOST_VIEW_PAGES_FINDINGS_TEXT_H

#include "host/analysis/diagnosis.h"
#include "host/analysis/replay/advice_text.h"
#include "host/analysis/verdict_text.h"
#include "host/view/pages/query.h"

enum entry_kind {
    ENTRY_HEADING,
    ENTRY_REMARK,
    ENTRY_CAUSE,
    ENTRY_EFFECT,
    ENTRY_WARNING,
    ENTRY_SHARE
};

/* A paragraph of the findings. */
struct entry {
    enum entry_kind kind;
    const char *text;  /* in `texts` */
    const char *label; /* the finding's kind, for a cause, an effect or a warning */
    double share;      /* for a bar */
    struct node_set about;
    int64_t time;       /* or RUN_UNKNOWN */
    double top, height; /* in the list, as last drawn */
};

enum { FINDINGS_MOST_BLAMED = 3 };

struct findings_page {
    struct view *view;
    struct verdict_text verdict;
    size_t cause_count; /* 0 unless the run stopped badly */
    struct query query;
    struct diagnosis diagnosis;
    struct advice advice;
    size_t built_in_count; /* the first of its problems; the rest are the rules' */
    bool is_diagnosed, has_applied_rules;
    struct error error; /* if either is false */
    bool has_diagnosis_text;
    uint32_t blamed[FINDINGS_MOST_BLAMED];
    ARRAY(struct entry) entries;
    struct names texts;
    bool lacks_memory;
    double scroll, height;
};

/* The page's `init` words only the verdict; the rest waits until it is shown. */
bool findings_text_init(void *state, struct error *error);
void findings_text_free(void *state);

/* Brings the entries up to date with the marked range. */
void findings_text_refresh(struct findings_page *page);

#endif
