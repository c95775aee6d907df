/* Plants a use of a destroyed pool in an unmodified nginx. Preloaded, it runs when a worker
 * finishes compressing a response. It uses nginx's own pool calls and knows nothing of Oscar. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { POOL_SIZE = 4096 };

/* Exported by nginx for its modules. Weak, as the programs that start nginx load this file too. */
__attribute__((weak)) void *ngx_create_pool(size_t size, void *log);
__attribute__((weak)) void *ngx_palloc(void *pool, size_t size);
__attribute__((weak)) void ngx_destroy_pool(void *pool);

/* An ngx_log_t at level 0, which logs nothing. */
static size_t silent_log[32];

static volatile char *pool_with(char owner, void **pool) {
  *pool = ngx_create_pool(POOL_SIZE, silent_log);
  volatile char *field = *pool ? ngx_palloc(*pool, 1) : NULL;
  if (!field) abort();
  *field = owner;
  return field;
}

static void use_destroyed_pool(void) {
  void *pool;
  volatile char *dangling = pool_with('A', &pool);
  if (fprintf(stderr, "planted: pool %p field %p\n", pool, (void *)dangling) < 0) abort();
  ngx_destroy_pool(pool);
  pool_with('B', &pool);
  if (fprintf(stderr, "planted: read %c\n", *dangling) < 0) abort();
  ngx_destroy_pool(pool);
}

int deflateEnd(void *stream) {
  use_destroyed_pool();
  int (*zlib_deflate_end)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "deflateEnd");
  if (!zlib_deflate_end) abort();
  return zlib_deflate_end(stream);
}
