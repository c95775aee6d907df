/* Owns where the parts of Oscar are. They are found from the real path of the command, so a build
 * tree or an installation can be moved, and the command can be reached by a symbolic link. */
#ifndef OSCAR_CLI_LAYOUT_H
#define OSCAR_CLI_LAYOUT_H

#define LAYOUT_LIBRARY "/lib/liboscar.so"
#define LAYOUT_LIBRARY_ALONE "/lib/oscar/preload" /* holds only a link to it */
#define LAYOUT_GLIBC "/lib/oscar/glibc"
#define LAYOUT_LIBC LAYOUT_GLIBC "/libc.so.6"
#define LAYOUT_LIBC_REVISION LAYOUT_GLIBC "/revision"
#define LAYOUT_GDB_EXTENSION "/share/oscar/oscar-gdb.py"

/* The absolute path of the command itself. */
const char *layout_command(void);

/* The absolute path of one of the parts, as a new string. */
char *layout_path(const char *part);

/* Ends the process with `complaint` unless the part can be read. The loader would carry on without
 * it, and the program would run unprotected. */
void layout_require(const char *part, const char *complaint);

#endif
