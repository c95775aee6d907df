#include "preload/symbols.h"

#include <link.h>
#include <string.h>

#include "base/os.h"

enum { HIDDEN_VERSION = 0x8000 };

struct table {
  uintptr_t bias;
  ElfW(Sym) * symbols;
  const char *names;
  const uint32_t *hash;
  const uint16_t *versions;
};

/* The loader relocates these addresses in place, unless the dynamic section is read-only. */
static struct table table_of(const struct link_map *object) {
  struct table table = {.bias = object->l_addr};
  for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++) {
    void *at = (void *)(entry->d_un.d_ptr + (entry->d_un.d_ptr < table.bias ? table.bias : 0));
    if (entry->d_tag == DT_SYMTAB) table.symbols = at;
    if (entry->d_tag == DT_STRTAB) table.names = at;
    if (entry->d_tag == DT_GNU_HASH) table.hash = at;
    if (entry->d_tag == DT_VERSYM) table.versions = at;
  }
  return table;
}

/* The default version of `name`, or else an older one. */
static ElfW(Sym) * find(const struct table *table, const char *name) {
  if (!table->hash) return NULL;
  uint32_t hash = 5381;
  for (const char *c = name; *c; c++) hash = hash * 33 + (unsigned char)*c;
  uint32_t bucket_count = table->hash[0], first_hashed = table->hash[1];
  const uint32_t *buckets = table->hash + 4 + (size_t)table->hash[2] * 2;
  const uint32_t *chain = buckets + bucket_count - first_hashed;
  ElfW(Sym) *found = NULL;
  for (uint32_t i = buckets[hash % bucket_count]; i; i = chain[i] & 1 ? 0 : i + 1) {
    ElfW(Sym) *symbol = &table->symbols[i];
    if ((chain[i] ^ hash) > 1 || symbol->st_shndx == SHN_UNDEF) continue;
    if (strcmp(table->names + symbol->st_name, name) != 0) continue;
    found = symbol;
    if (!table->versions || !(table->versions[i] & HIDDEN_VERSION)) break;
  }
  return found;
}

static void *address_in(const struct table *table, const char *name) {
  const ElfW(Sym) *symbol = find(table, name);
  if (!symbol) return NULL;
  void *address = (void *)(table->bias + symbol->st_value);
  return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)() : address;
}

static const struct link_map *own_object(void) {
  const struct link_map *object = _r_debug.r_map;
  while (object->l_ld != _DYNAMIC) object = object->l_next;
  return object;
}

/* Objects loaded at start-up are never unloaded, so this part of the list needs no lock. */
static const struct link_map *libc_object(void) {
  static const struct link_map *_Atomic libc;
  for (const struct link_map *object = _r_debug.r_map; !libc; object = object->l_next) {
    if (!object) os_fatal("liboscar.so needs glibc", 0);
    const char *slash = strrchr(object->l_name, '/');
    if (strcmp(slash ? slash + 1 : object->l_name, "libc.so.6") == 0) libc = object;
  }
  return libc;
}

void *symbol_in_libc(const char *name) {
  struct table table = table_of(libc_object());
  return address_in(&table, name);
}

bool symbol_is_libcs(const void *function) {
  const struct link_map *libc = libc_object();
  return (uintptr_t)function >= libc->l_addr && (uintptr_t)function < (uintptr_t)libc->l_ld;
}

bool symbol_holds(const struct link_map *object, const char *name, uintptr_t address) {
  struct table table = table_of(object);
  const ElfW(Sym) *symbol = find(&table, name);
  return symbol && address - table.bias - symbol->st_value < symbol->st_size;
}

void *symbol_next(const char *name) {
  const struct link_map *object = own_object();
  while ((object = object->l_next) && object != libc_object()) {
    struct table table = table_of(object);
    void *address = address_in(&table, name);
    if (address) return address;
  }
  return symbol_in_libc(name);
}

/* The protection of the segment that holds libc's symbols, and its extent. */
static int find_segment(const struct table *libc, uintptr_t *start, size_t *bytes) {
  const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)libc->bias;
  const ElfW(Phdr) *segment = (const ElfW(Phdr) *)(libc->bias + header->e_phoff);
  uintptr_t place = (uintptr_t)libc->symbols - libc->bias;
  while (segment->p_type != PT_LOAD || place - segment->p_vaddr >= segment->p_memsz) segment++;
  *start = align_down(libc->bias + segment->p_vaddr, PAGE);
  *bytes = libc->bias + segment->p_vaddr + segment->p_memsz - *start;
  return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
         (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

void symbols_rebind(const char *const names[], size_t count) {
  struct table libc = table_of(libc_object()), own = table_of(own_object());
  uintptr_t start;
  size_t bytes;
  int protection = find_segment(&libc, &start, &bytes);
  if (!os_protect(start, bytes, protection | PROT_WRITE))
    os_fatal("can't rebind libc's symbols", 0);
  for (size_t i = 0; i < count; i++) {
    ElfW(Sym) *symbol = find(&libc, names[i]);
    if (symbol) symbol->st_value = (uintptr_t)address_in(&own, names[i]) - libc.bias;
  }
  if (!os_protect(start, bytes, protection)) os_fatal("can't protect libc's symbols again", 0);
}
