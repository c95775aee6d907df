#include "cli/status/remote.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/message.h"
#include "map/units.h"
#include "report/directory.h"

enum {
  SEGMENTS_MAX = 64,
  NOTES_BYTES_MAX = 1024,
  TALLIES_MAX = 256,
  TALLY_COUNT_MAX = 256,
  CACHES_MAX = 1 << 17,
  RECORD_BYTES_MAX = 64 * KIB,
  SECONDS_MAX = 10
};

struct reader {
  int memory;
  time_t deadline;
  bool failed; /* once it is set, reads give zeros */
};

static time_t seconds_now(void) {
  struct timespec now;
  if (clock_gettime(CLOCK_MONOTONIC_COARSE, &now) != 0) FAIL("can't read the clock: %m");
  return now.tv_sec;
}

static bool require(struct reader *reader, bool condition) {
  reader->failed |= !condition;
  return !reader->failed;
}

static bool peek(const struct reader *reader, uintptr_t address, void *into, size_t bytes) {
  return seconds_now() < reader->deadline &&
         pread(reader->memory, into, bytes, (off_t)address) == (ssize_t)bytes;
}

static bool fetch(struct reader *reader, uintptr_t address, void *into, size_t bytes) {
  return !reader->failed && require(reader, peek(reader, address, into, bytes));
}

static uint64_t word_at(struct reader *reader, uintptr_t address) {
  uint64_t word;
  return fetch(reader, address, &word, sizeof word) ? word : 0;
}

/* A number of `width` bytes in a record that has been fetched. */
static uint64_t field(struct reader *reader, const uint8_t *record, size_t bytes, size_t offset,
                      size_t width) {
  uint64_t value = 0;
  if (require(reader, offset + width <= bytes)) memcpy(&value, record + offset, width);
  return value;
}

/* ---- Adding up, as heap_stats does ---- */

static void add_tallies(struct reader *reader, const struct directory *directory,
                        struct oscar_stats *stats) {
  struct tally tallies[TALLIES_MAX];
  size_t bytes = directory->tallies_end - directory->tallies;
  if (!require(reader, bytes <= sizeof tallies) ||
      !fetch(reader, directory->tallies, tallies, bytes))
    return;
  for (const struct tally *tally = tallies; tally < tallies + bytes / sizeof *tally; tally++) {
    for (size_t i = 0; i < tally->count && require(reader, i < TALLY_COUNT_MAX); i++) {
      stats_add(stats, tally->stats, word_at(reader, tally->first + i * tally->stride));
    }
  }
}

static void add_caches(struct reader *reader, const struct directory *directory,
                       struct oscar_stats *stats) {
  __auto_type form = &directory->caches;
  uint8_t cache[RECORD_BYTES_MAX];
  require(reader,
          form->bytes <= sizeof cache && form->vacant_count <= form->bytes / sizeof(uint64_t));
  uintptr_t link = word_at(reader, form->first);
  for (size_t count = 0; link && require(reader, count < CACHES_MAX); count++) {
    if (!fetch(reader, link - form->link, cache, form->bytes)) return;
    size_t unused = 0, claimed = field(reader, cache, form->bytes, form->claimed, sizeof claimed);
    for (size_t i = 0; i < form->vacant_count; i++) {
      size_t offset = form->vacant + i * form->vacant_stride;
      unused += __builtin_popcountl(field(reader, cache, form->bytes, offset, sizeof(uint64_t)));
    }
    stats->allocations += claimed - min_size(unused, claimed);
    link = field(reader, cache, form->bytes, form->link, sizeof link);
  }
}

/* Returns how many units the entry covers. */
static size_t add_slab(struct reader *reader, const struct directory *directory,
                       const uint8_t *entry, struct oscar_stats *stats) {
  __auto_type form = &directory->slabs;
  uintptr_t address = field(reader, entry, form->bytes, form->states, sizeof address);
  size_t slots = field(reader, entry, form->bytes, form->slots, sizeof(uint16_t));
  uint8_t states[UINT16_MAX];
  /* A sweep may have broken the slab up since its entry was read. */
  if (!address || !peek(reader, address, states, slots)) return 1;
  size_t live = 0, freed = 0;
  for (size_t i = 0; i < slots; i++) {
    live += states[i] == SLOT_LIVE;
    freed += states[i] == SLOT_FREED || states[i] == SLOT_REACHED;
  }
  stats_add_slab(stats, field(reader, entry, form->bytes, form->slot_size, sizeof(size_t)), live,
                 freed);
  return max_size(field(reader, entry, form->bytes, form->units, sizeof(uint32_t)), 1);
}

static void add_slabs(struct reader *reader, const struct directory *directory,
                      struct oscar_stats *stats) {
  __auto_type form = &directory->slabs;
  uint8_t entries[RECORD_BYTES_MAX];
  if (!require(reader, form->unit && form->bytes && form->bytes <= sizeof entries)) return;
  uintptr_t table = word_at(reader, form->table);
  size_t count = word_at(reader, form->span) / form->unit;
  stats_begin_slabs(stats);
  for (size_t unit = 0; unit < count;) {
    size_t first = unit, some = min_size(count - first, sizeof entries / form->bytes);
    if (!fetch(reader, table + first * form->bytes, entries, some * form->bytes)) return;
    while (unit < first + some) {
      unit += add_slab(reader, directory, entries + (unit - first) * form->bytes, stats);
    }
  }
  stats_end_slabs(stats);
  require(reader, seconds_now() < reader->deadline);
}

/* ---- The directory ---- */

/* The one of `names`, which end in NULL, that the process holds at `address`. */
static const char *name_at(const struct reader *reader, uintptr_t address,
                           const char *const *names) {
  for (; *names; names++) {
    char text[sizeof(uint64_t)];
    size_t bytes = strlen(*names) + 1;
    if (bytes <= sizeof text && peek(reader, address, text, bytes) && !memcmp(text, *names, bytes))
      return *names;
  }
  return "unknown";
}

static enum remote_outcome read_directory(struct reader *reader, uintptr_t address,
                                          struct runtime *runtime) {
  struct directory directory;
  uint8_t active;
  if (!fetch(reader, address, &directory, sizeof directory) ||
      !fetch(reader, directory.active, &active, sizeof active)) {
    return REMOTE_DAMAGED;
  }
  if (!active) return REMOTE_ABSENT;
  uintptr_t backend = word_at(reader, directory.backend);
  *runtime = (struct runtime){
      .directory = address,
      .route = name_at(reader, address + offsetof(struct directory, route),
                       (const char *[]){"preload", "libc", NULL}),
      .backend = backend
                     ? name_at(reader, backend, (const char *[]){"guard", "module", "unmap", NULL})
                     : "none",
      .mode = word_at(reader, directory.mode)};
  add_tallies(reader, &directory, &runtime->stats);
  add_caches(reader, &directory, &runtime->stats);
  add_slabs(reader, &directory, &runtime->stats);
  return reader->failed ? REMOTE_DAMAGED : REMOTE_READ;
}

static enum remote_outcome search_notes(struct reader *reader, uintptr_t address,
                                        const Elf64_Phdr *segment, struct runtime *runtime) {
  uint8_t notes[NOTES_BYTES_MAX];
  size_t bytes = min_size(segment->p_filesz, sizeof notes),
         alignment = segment->p_align == 8 ? 8 : 4;
  if (!peek(reader, address, notes, bytes)) return REMOTE_ABSENT;
  Elf64_Nhdr note;
  for (size_t at = 0; at + sizeof note <= bytes;) {
    memcpy(&note, notes + at, sizeof note);
    size_t owner = at + sizeof note, contents = align_up(owner + note.n_namesz, alignment);
    at = align_up(contents + note.n_descsz, alignment);
    if (at > bytes || note.n_namesz != sizeof DIRECTORY_NOTE ||
        memcmp(notes + owner, DIRECTORY_NOTE, sizeof DIRECTORY_NOTE) != 0)
      continue;
    int32_t distance;
    if (note.n_type != DIRECTORY_VERSION || note.n_descsz != sizeof distance)
      return REMOTE_OTHER_VERSION;
    memcpy(&distance, notes + contents, sizeof distance);
    return read_directory(reader, address + contents + distance, runtime);
  }
  return REMOTE_ABSENT;
}

/* The runtime is a shared library, whose addresses count from its header. */
static enum remote_outcome search_library(struct reader *reader, uintptr_t start,
                                          struct runtime *runtime) {
  Elf64_Ehdr header;
  Elf64_Phdr segments[SEGMENTS_MAX];
  if (!peek(reader, start, &header, sizeof header) ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_DYN ||
      header.e_phentsize != sizeof *segments || header.e_phnum > SEGMENTS_MAX ||
      !peek(reader, start + header.e_phoff, segments, header.e_phnum * sizeof *segments)) {
    return REMOTE_ABSENT;
  }
  enum remote_outcome outcome = REMOTE_ABSENT;
  for (size_t i = 0; i < header.e_phnum && outcome == REMOTE_ABSENT; i++) {
    if (segments[i].p_type == PT_NOTE)
      outcome = search_notes(reader, start + segments[i].p_vaddr, &segments[i], runtime);
  }
  return outcome;
}

/* Names are no guide: the file may have been renamed, replaced, or left outside a chroot. Only
 * files with code are read, since reading a device's mapping may have effects. */
enum remote_outcome remote_read(int memory, FILE *maps, struct runtime *runtime) {
  struct reader reader = {.memory = memory, .deadline = seconds_now() + SECONDS_MAX};
  enum remote_outcome outcome = REMOTE_ABSENT;
  uintptr_t header = 0, header_inode = 0;
  char *line = NULL;
  size_t capacity = 0;
  while (outcome == REMOTE_ABSENT && getline(&line, &capacity, maps) > 0) {
    uintptr_t start, offset, inode;
    char rights[sizeof "rwxp"];
    if (sscanf(line, "%" SCNxPTR "-%*x %4s %" SCNxPTR " %*s %" SCNuPTR, &start, rights, &offset,
               &inode) != 4 ||
        !inode || rights[3] != 'p')
      continue;
    if (!offset) header = start, header_inode = inode;
    if (rights[2] != 'x' || inode != header_inode) continue;
    header_inode = 0;
    outcome = search_library(&reader, header, runtime);
  }
  free(line);
  bool unfinished = ferror(maps) || seconds_now() >= reader.deadline;
  return outcome == REMOTE_ABSENT && unfinished ? REMOTE_DAMAGED : outcome;
}
