include(../programs/pytest.cmake)
find_library(SECCOMP seccomp REQUIRED)

add_library(reports_native SHARED runtimes/native.c)
target_link_libraries(reports_native PRIVATE subject_flags)
target_compile_options(reports_native PRIVATE -g)

oscar_subject(reports victim.c history.c hardship.c correct.cpp ../sandbox/filters.c)
target_link_libraries(subject_reports PRIVATE ${SECCOMP})
target_compile_options(subject_reports PRIVATE -g -O2 -fno-optimize-sibling-calls
                       $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
target_compile_definitions(subject_reports PRIVATE NATIVE="$<TARGET_FILE:reports_native>")
add_dependencies(subject_reports reports_native)

foreach(topic content hardship logs debug runtimes)
  oscar_add_pytest(reports ${topic} test_${topic}.py)
endforeach()
