find_library(LIBELF elf REQUIRED)
find_library(LIBDW dw REQUIRED)
find_library(LIBJSON_C json-c REQUIRED)

# libsupc++ is static and has the C++ demangler, so the command need not load libstdc++.
add_library(oscar_cli_libraries INTERFACE)
target_link_libraries(oscar_cli_libraries INTERFACE "${LIBDW}" "${LIBELF}" "${LIBJSON_C}" supc++)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(oscar_cli ${sources})
target_compile_definitions(oscar_cli PRIVATE OSCAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(oscar_cli PRIVATE oscar_options oscar_cli_libraries)
set_target_properties(oscar_cli PROPERTIES
  OUTPUT_NAME oscar RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

install(TARGETS oscar_cli DESTINATION bin)
