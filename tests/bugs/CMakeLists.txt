include(../programs/pytest.cmake)

set(sources main.c structures.c frees.c system.c plugins.c containers.cpp objects.cpp)
add_library(bugs_plugin MODULE plugins.c)
add_executable(bugs_buggy ${sources})
add_executable(bugs_fixed ${sources})
foreach(target bugs_plugin bugs_buggy bugs_fixed)
  target_compile_options(${target} PRIVATE -g -O2 -fomit-frame-pointer -U_FORTIFY_SOURCE
                         $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_definitions(bugs_plugin PRIVATE PLUGIN_ITSELF)
target_compile_definitions(bugs_buggy PRIVATE FIXED=0 PLUGIN="$<TARGET_FILE:bugs_plugin>")
target_compile_definitions(bugs_fixed PRIVATE FIXED=1 PLUGIN="$<TARGET_FILE:bugs_plugin>")
target_compile_options(bugs_fixed PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-mismatched-new-delete>)
add_dependencies(bugs_buggy bugs_plugin)
add_dependencies(bugs_fixed bugs_plugin)

# The compiler and the linter would rightly complain, so they judge only the twins.
target_compile_options(bugs_buggy PRIVATE -w)
set_target_properties(bugs_buggy PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

oscar_add_pytest(bugs programs test_bugs.py)
