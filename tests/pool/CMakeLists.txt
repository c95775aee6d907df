set(sources pools.c calls.c reports.c fork.c scale.c model.c resource.cpp)
add_library(pool_scenarios OBJECT ${sources})
target_link_libraries(pool_scenarios PUBLIC subject)

# This one gets the pool calls from whichever route starts it.
oscar_subject(pool $<TARGET_OBJECTS:pool_scenarios> launch.c)

oscar_subject(pool_linked $<TARGET_OBJECTS:pool_scenarios>)
target_link_libraries(subject_pool_linked PRIVATE oscar)
target_link_options(subject_pool_linked PRIVATE LINKER:--no-as-needed)

oscar_area(pool)

add_test(NAME pool.free_list_example
  COMMAND sh -c [[ulimit -c 0; "$0"; echo "status $?"]] $<TARGET_FILE:free_list_pool>)
set_tests_properties(pool.free_list_example PROPERTIES LABELS pool PASS_REGULAR_EXPRESSION
  "admin has slot [^\n]*\noscar: use-after-free: read [^\n]* of 48 bytes .*status 139")
