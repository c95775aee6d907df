find_library(LIBELF elf REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(oscar_cli ${sources})
target_compile_definitions(oscar_cli PRIVATE OSCAR_VERSION="${PROJECT_VERSION}")
target_link_libraries(oscar_cli PRIVATE oscar_options "${LIBELF}")
set_target_properties(oscar_cli PROPERTIES
  OUTPUT_NAME oscar RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

install(TARGETS oscar_cli DESTINATION bin)
