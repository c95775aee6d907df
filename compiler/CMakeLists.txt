option(OSCAR_COMPILER "Build the plug-in of `oscar cc`, if LLVM 14's headers are installed" ON)
find_path(OSCAR_LLVM_HEADERS llvm/Passes/PassPlugin.h PATHS /usr/lib/llvm-14/include NO_DEFAULT_PATH)
if(NOT OSCAR_COMPILER OR NOT OSCAR_LLVM_HEADERS)
  message(STATUS "Not building the plug-in of `oscar cc`, which needs llvm-14-dev")
  return()
endif()

# It links to nothing: clang has loaded LLVM already.
add_library(oscar_compiler MODULE bases.cpp checks.cpp guards.cpp lookups.cpp plugin.cpp runtime.cpp)
target_include_directories(oscar_compiler PRIVATE ../oscar)
target_include_directories(oscar_compiler SYSTEM PRIVATE "${OSCAR_LLVM_HEADERS}")
target_compile_definitions(oscar_compiler PRIVATE NDEBUG OSCAR_VERSION="${PROJECT_VERSION}")
# LLVM's headers are slow to compile, and clang spends little of its time here.
target_compile_options(oscar_compiler PRIVATE -O1 -g1 -fno-exceptions -fvisibility-inlines-hidden)
set_target_properties(oscar_compiler PROPERTIES
  PREFIX "" OUTPUT_NAME bounds LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/oscar")

# `oscar cc` finds <oscar/bounds.h> in a build tree as it does in an installation.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/oscar/include/oscar" "${PROJECT_BINARY_DIR}/include/oscar"
     SYMBOLIC)

install(TARGETS oscar_compiler LIBRARY DESTINATION lib/oscar OPTIONAL)
