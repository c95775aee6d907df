add_executable(dangling_callback dangling_callback.c)
# A compiler that knows malloc and free may optimise the bug away.
target_compile_options(dangling_callback PRIVATE -fno-builtin)
