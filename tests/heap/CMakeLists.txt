oscar_subject(heap entry_points.c traps.c reports.c conventions.c footprint.c model.c)
oscar_subject(operators operators.cpp)
target_compile_options(subject_operators PRIVATE -fsized-deallocation)

# The same operators again in a program linked to jemalloc, which defines them too.
find_library(JEMALLOC jemalloc REQUIRED)
oscar_subject(jemalloc jemalloc.c operators.cpp)
target_compile_options(subject_jemalloc PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
target_link_libraries(subject_jemalloc PRIVATE ${JEMALLOC})

oscar_area(heap)
