# Read when cpack runs, by which time the patched glibc is built or not. It shares private structures
# with the loader, so its package needs the very revision that it was built from.
set(record "${CPACK_OSCAR_BINARY_DIR}/lib/oscar/glibc/revision")
if(EXISTS "${record}")
  file(STRINGS "${record}" revision)
  set(CPACK_DEBIAN_GLIBC_PACKAGE_DEPENDS "oscar (= ${CPACK_PACKAGE_VERSION}), libc6 (= ${revision})")
else()
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL glibc)
endif()
