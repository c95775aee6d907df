#include "cli/reports/source.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "cli/message.h"

/* From the C++ ABI, whose header C can't include. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

enum { NESTING_MAX = 256 };

/* The function at an address, then each call inlined in the one before. */
struct chain {
  int length;
  Dwarf_Die calls[NESTING_MAX];
};

/* Drops a symbol's version, and the suffix that a compiler gives to a part or a copy. */
static char *readable(const char *symbol) {
  char *name = formatted("%.*s", (int)strcspn(symbol + !!*symbol, "@.") + !!*symbol, symbol);
  int status;
  char *demangled = strncmp(name, "_Z", 2) ? NULL : __cxa_demangle(name, NULL, NULL, &status);
  if (!demangled) return name;
  free(name);
  return demangled;
}

/* Clang writes no .debug_aranges, which is all that dwarf_addrdie reads. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit) {
  if (dwarf_addrdie(dwarf, address, unit) && dwarf_haspc(unit, address) > 0) return true;
  for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;) {
    if (dwarf_haspc(unit, address) > 0) return true;
  }
  return false;
}

/* dwarf_getscopes misses functions within namespaces and local classes, and fails under LTO. */
// NOLINTNEXTLINE(misc-no-recursion): bounded by NESTING_MAX
static bool find_calls(Dwarf_Die *parent, Dwarf_Addr address, int depth, struct chain *chain) {
  Dwarf_Die child;
  if (depth == NESTING_MAX || dwarf_child(parent, &child) != 0) return false;
  do {
    int tag = dwarf_tag(&child);
    bool is_call = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
    bool holds = is_call && dwarf_haspc(&child, address) > 0;
    if (holds) chain->calls[chain->length++] = child;
    bool may_hold = holds || tag != DW_TAG_inlined_subroutine;
    if ((may_hold && find_calls(&child, address, depth + 1, chain)) || holds) return true;
  } while (dwarf_siblingof(&child, &child) == 0);
  return false;
}

static const char *string_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number;
  return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* GCC gives no linkage name to a C++ function that is local to its file, but its symbol has one. */
static char *name_of(Dwarf_Die *call, const char *symbol) {
  const char *linkage = call ? string_of(call, DW_AT_linkage_name) : NULL;
  const char *plain = call ? string_of(call, DW_AT_name) : NULL;
  if (linkage && !strncmp(linkage, "_Z", 2)) return readable(linkage);
  if (symbol && (!plain || !strncmp(symbol, "_Z", 2))) return readable(symbol);
  return plain ? formatted("%s", plain) : NULL;
}

static char *path_of(Dwarf_Die *unit, const char *file) {
  const char *folder = string_of(unit, DW_AT_comp_dir);
  bool relative = *file != '/' && folder && *folder == '/';
  char *path = relative ? formatted("%s/%s", folder, file) : formatted("%s", file);
  char *real = *path == '/' && strstr(path, "./") ? realpath(path, NULL) : NULL;
  if (!real) return path;
  free(path);
  return real;
}

static char *key_of(Dwarf_Die *call, const struct source *source) {
  const char *name = call ? string_of(call, DW_AT_name) : NULL;
  int first = 0;
  if (!name || dwarf_decl_line(call, &first) != 0) first = 0;
  return formatted("%s %s %d", basename(source->file), name ? name : "", source->line - first);
}

/* With -gsplit-dwarf the unit keeps the lines, and another file has the functions. */
static void find_chain(Dwarf_Die *unit, Dwarf_Addr address, struct chain *chain) {
  uint8_t type;
  Dwarf_Die split;
  bool is_split = dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                  type == DW_UT_skeleton && split.addr;
  find_calls(is_split ? &split : unit, address, 0, chain);
}

void source_look_up(Dwfl_Module *module, uint64_t offset,
                    void (*visit)(const struct source *, void *), void *context) {
  Dwarf_Addr bias = 0;
  uint64_t address = dwfl_module_getelf(module, &bias) ? offset + bias : offset;
  GElf_Off into = 0;
  GElf_Sym entry;
  const char *symbol = dwfl_module_addrinfo(module, address, &into, &entry, NULL, NULL, NULL);
  /* In a stripped file the nearest symbol is some other function's. */
  if (symbol && into >= entry.st_size) symbol = NULL;

  Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
  Dwarf_Die unit;
  Dwarf_Files *files = NULL;
  struct chain chain = {0};
  const char *file = NULL;
  int line = 0;
  if (dwarf && find_unit(dwarf, address - bias, &unit)) {
    find_chain(&unit, address - bias, &chain);
    Dwarf_Line *row = dwarf_getsrc_die(&unit, address - bias);
    if (dwarf_lineno(row, &line) == 0) file = dwarf_linesrc(row, NULL, NULL);
    if (dwarf_getsrcfiles(&unit, &files, NULL) != 0) files = NULL;
  }

  do {
    Dwarf_Die *call = chain.length ? &chain.calls[--chain.length] : NULL;
    char *function = name_of(call, chain.length ? NULL : symbol);
    char *path = file && line > 0 ? path_of(&unit, file) : NULL, *key = NULL;
    struct source source = {function, path, line, chain.length > 0, NULL};
    if (path) {
      key = key_of(call, &source);
    } else if (function) {
      key = formatted("%s+%" PRIu64, function, into);
    }
    source.key = key;
    visit(&source, context);
    free(key);
    free(path);
    free(function);
    if (chain.length) {
      file = dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL);
      line = (int)number_of(call, DW_AT_call_line);
    }
  } while (chain.length);
}
