/* For `debug`: finds freed objects among the buffers and paths of an I/O call. The kernel would
 * only fail the call with EFAULT, which programs rarely check. */
#ifndef OSCAR_PRELOAD_BUFFERS_H
#define OSCAR_PRELOAD_BUFFERS_H

/* Reports the first one, if `name` is a call whose arguments are known. */
void buffers_check(const char *name, const long args[6]);

#endif
