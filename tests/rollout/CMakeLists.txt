include(../programs/pytest.cmake)

oscar_subject(rollout execs.c require.c resident.c resume.c sites.c)
oscar_area(rollout)

add_executable(list_walk list_walk.c)
add_executable(widgets widgets.cpp)
add_library(maker MODULE maker.c)
foreach(target list_walk widgets maker)
  target_link_libraries(${target} PRIVATE subject_flags)
endforeach()

foreach(topic config environment list_walk suppressions)
  oscar_add_pytest(rollout ${topic} test_${topic}.py)
endforeach()
# Debian's Redis is always preloaded.
oscar_add_pytest(rollout redis test_redis_memory.py preload)
