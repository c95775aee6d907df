add_library(oscar_options STATIC base/config.c base/options.c base/rules.c base/text.c base/words.c)
target_include_directories(oscar_options PUBLIC . include)

# Both routes compile these.
file(GLOB layers CONFIGURE_DEPENDS base/*.c base/*.S report/*.c map/*.c threads/*.c shadow/*.c
     sweep/*.c heap/*.c pool/*.c fault/*.c ../fork_wrapper/*.c)
file(GLOB entry_points CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" preload/*.c)
set(preload_only blocking.c buffers.c jemalloc.c mallctl.c new.c route_preload.c)
list(TRANSFORM preload_only PREPEND preload/)
list(REMOVE_ITEM entry_points ${preload_only} preload/route_libc.c)

add_library(oscar SHARED ${layers} ${entry_points} ${preload_only})
add_library(oscar_libc_runtime OBJECT EXCLUDE_FROM_ALL ${layers} ${entry_points}
            preload/route_libc.c)
target_compile_definitions(oscar_libc_runtime PRIVATE OSCAR_IN_LIBC)

foreach(target oscar oscar_libc_runtime)
  target_include_directories(${target} PRIVATE . include ../fork_wrapper)
  set_target_properties(${target} PROPERTIES C_VISIBILITY_PRESET hidden
                                             POSITION_INDEPENDENT_CODE ON
                                             INTERPROCEDURAL_OPTIMIZATION OFF)
  # Whatever a parent project's build type, the gdb extension needs debug information.
  target_compile_options(${target} PRIVATE -g $<$<CONFIG:>:-O2>)
  # A fork child runs without its TLS for a while, and the stack protector's canary lives there.
  target_compile_options(${target} PRIVATE -fno-stack-protector -fno-plt -U_FORTIFY_SOURCE
                         -fno-builtin-malloc -fno-builtin-calloc -fno-builtin-free
                         -fasynchronous-unwind-tables -fno-strict-aliasing)
endforeach()

# Loaded late, it would split the heap in two, so dlopen is refused.
target_link_options(oscar PRIVATE LINKER:-z,now,-z,relro,-z,defs,-z,initfirst,-z,nodlopen,-z,nodelete
                    LINKER:--hash-style=gnu -static-libgcc)
target_include_directories(oscar INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:include>)
set_target_properties(oscar PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A program that reaches malloc only through its libraries would otherwise lose Oscar at link time.
target_link_options(oscar INTERFACE LINKER:--no-as-needed)
add_library(Oscar::oscar ALIAS oscar)

# LD_PRELOAD can't hold a path with a space, so `oscar run` then has the loader search this folder.
set(alone "${PROJECT_BINARY_DIR}/lib/oscar/preload")
add_custom_command(TARGET oscar POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${alone}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ../../liboscar.so "${alone}/liboscar.so" VERBATIM)

install(TARGETS oscar EXPORT Oscar LIBRARY DESTINATION lib)
install(DIRECTORY "${alone}" DESTINATION lib/oscar)
install(DIRECTORY include/oscar DESTINATION include)
