#include "heap/lifetime.h"

#include <stdlib.h>

_Atomic int8_t lifetime_scores[LIFETIME_KINDS];

enum { SURVIVOR_WEIGHT = 24, SCORE_MAX = 120, STEP = 3 };

static void judge(const struct view *view) {
  for (size_t page = 0; page < view->pages; page += STEP) {
    struct entry entry = view->entries[page];
    if (entry.state == SHADOW_UNUSED || entry.state == SHADOW_TAIL) continue;
    _Atomic int8_t *score = lifetime_score(view_trace(view, page, EVENT_ALLOCATED), entry.size);
    int value = RELAXED_LOAD(*score) + (entry.state == SHADOW_LIVE ? SURVIVOR_WEIGHT : -1);
    if (abs(value) <= SCORE_MAX) RELAXED_STORE(*score, (int8_t)value);
  }
}

void lifetime_watch(struct arena *arena, struct view *view) {
  if (view->watched) return;
  size_t index = arena->next_watched++ % WATCHED_VIEWS;
  struct view *oldest = arena->watched[index];
  if (oldest) lifetime_forget(arena, oldest);
  arena->watched[index] = view;
  view->watched = (uint8_t)(index + 1);
}

void lifetime_forget(struct arena *arena, struct view *view) {
  if (!view->watched) return;
  arena->watched[view->watched - 1] = NULL;
  view->watched = 0;
  judge(view);
}
