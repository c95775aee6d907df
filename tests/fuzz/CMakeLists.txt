# run.sh builds the targets with clang. This library only holds them to the project's warnings.
file(GLOB targets CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets OBJECT ${targets})
target_link_libraries(fuzz_targets PRIVATE oscar_options)

function(oscar_fuzz name runs)
  add_test(NAME fuzz.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" ${name}
           "${CMAKE_CURRENT_BINARY_DIR}" -seed=1 -runs=${runs})
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT 300)
endfunction()

oscar_fuzz(options 50000)
oscar_fuzz(config 30000)
oscar_fuzz(suppressions 100000)
oscar_fuzz(reports 10000)
