set(OSCAR_GLIBC_WORK_DIR "${CMAKE_CURRENT_BINARY_DIR}/work" CACHE PATH
    "Where glibc is downloaded and compiled; build trees can share it")

set(compiled "${CMAKE_CURRENT_BINARY_DIR}/compiled")
set(output "${PROJECT_BINARY_DIR}/lib/oscar/glibc")

# Runs on every build of the target, because the system's libc6 may have been upgraded since.
add_custom_target(glibc_compile
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/compile.sh" "${OSCAR_GLIBC_WORK_DIR}" "${compiled}"
  USES_TERMINAL VERBATIM)
set_property(TARGET glibc_compile PROPERTY OSCAR_SOURCE_DIR "${compiled}/source")

# Linking takes well under a second, so it is not worth tracking what it depends on.
add_custom_target(glibc
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/link.sh" "${compiled}/parts" "${output}"
          "$<TARGET_OBJECTS:oscar_libc_runtime>"
  COMMENT "Linking lib/oscar/glibc/libc.so.6"
  COMMAND_EXPAND_LISTS VERBATIM)
add_dependencies(glibc glibc_compile oscar_libc_runtime)

install(PROGRAMS "${output}/libc.so.6" DESTINATION lib/oscar/glibc COMPONENT glibc OPTIONAL)
install(FILES "${output}/revision" DESTINATION lib/oscar/glibc COMPONENT glibc OPTIONAL)
