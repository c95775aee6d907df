find_package(benchmark REQUIRED)
find_package(OpenSSL REQUIRED)

include_directories(.)
# The compiler must not remove or merge the very calls that are being measured.
add_compile_options(-fno-builtin)

add_executable(which_malloc probe/which_malloc.c)
add_executable(fork_cost fork/fork_cost.cc)

add_executable(micro micro/entry_points.cc micro/guard_floor.cc micro/live_heap.cc
                     micro/start_up.cc micro/stress.cc)
target_compile_definitions(micro PRIVATE WHICH_MALLOC="$<TARGET_FILE:which_malloc>")
target_link_libraries(micro PRIVATE benchmark::benchmark_main)
add_dependencies(micro which_malloc)

add_executable(pool_calls micro/pool_calls.cc)
target_include_directories(pool_calls PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)
target_link_libraries(pool_calls PRIVATE benchmark::benchmark_main)

add_executable(survivors sweep/survivors.cc)
add_executable(sweep_pause sweep/sweep_pause.cc)
# Only the header: the driver chooses the route by which Oscar is loaded.
target_include_directories(sweep_pause PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)

find_library(JSON_C json-c REQUIRED)
add_executable(block_costs blocks/block_costs.cc)
target_include_directories(block_costs PRIVATE ${PROJECT_SOURCE_DIR}/oscar/include)
target_link_libraries(block_costs PRIVATE ${JSON_C})

add_executable(load_client servers/load_client.cc)
target_link_libraries(load_client PRIVATE OpenSSL::SSL)

function(add_paper_variant name stage optimisations)
  add_library(${name} MODULE paper/paper.c)
  target_compile_definitions(${name} PRIVATE STAGE=${stage} OPTIMISATIONS=${optimisations})
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
endfunction()

set(all_three "HIGH_WATER|REFRESH|PRIVATE_LARGE")
add_paper_variant(paper-heap HEAP ${all_three})
add_paper_variant(paper-shared SHARED ${all_three})
add_paper_variant(paper-padded PADDED ${all_three})
add_paper_variant(paper-made MADE ${all_three})
add_paper_variant(paper-plain USED 0)
add_paper_variant(paper-mark USED HIGH_WATER)
add_paper_variant(paper-refresh USED "HIGH_WATER|REFRESH")
add_paper_variant(paper USED ${all_three})
