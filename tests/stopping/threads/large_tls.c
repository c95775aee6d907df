/* A library whose thread-local storage glibc takes from malloc. */
static __thread char storage[70000];

char *large_tls(void) {
  return storage;
}
