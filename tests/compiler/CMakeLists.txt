if(NOT TARGET oscar_compiler)
  add_test(NAME compiler.needs_llvm COMMAND sh -c "echo 'the plug-in is not built'; exit 77")
  set_tests_properties(compiler.needs_llvm PROPERTIES LABELS compiler SKIP_RETURN_CODE 77)
  return()
endif()

set(sources overflows.c library.c idioms.c objects.cpp)
# Never built: it tells the linters how these are compiled.
add_library(bounds_scenarios OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bounds_scenarios PRIVATE subject_flags)

# `oscar cc` compiles the scenarios, and the project's compiler links them to an unchecked frame.
function(bounds_subject name)
  set(objects "")
  foreach(source ${sources})
    set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}.${source}.o")
    string(REGEX REPLACE ".*\\.cpp" "c++" command ${source})
    string(REGEX REPLACE ".*\\.c$" "cc" command ${command})
    add_custom_command(OUTPUT "${object}"
      COMMAND oscar_cli ${command} ${ARGN} -gline-tables-only -D_GNU_SOURCE
              "-I${PROJECT_SOURCE_DIR}/tests" -MD -MF "${object}.d"
              -c "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${object}"
      DEPENDS ${source} oscar_compiler oscar_cli DEPFILE "${object}.d" VERBATIM)
    list(APPEND objects "${object}")
  endforeach()
  oscar_subject(${name} ${objects})
  set_target_properties(subject_${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

bounds_subject(bounds_O0 -O0)
bounds_subject(bounds_O2 -O2 -D_FORTIFY_SOURCE=2)
oscar_area(compiler)

# A program from `oscar cc` links to liboscar.so, so these have no routes.
include(../programs/pytest.cmake)
function(add_compiler_pytest name node)
  add_test(NAME compiler.${name}
    COMMAND ${OSCAR_TEST_PYTHON} -B -m pytest ${node} --build=${PROJECT_BINARY_DIR}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(compiler.${name} PROPERTIES LABELS compiler SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

add_compiler_pytest(command test_command.py)
foreach(program lua sqlite json_c)
  add_compiler_pytest(${program} test_programs.py::test_${program})
endforeach()
