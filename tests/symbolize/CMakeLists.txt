include(../programs/pytest.cmake)

foreach(topic debug_info logs exitcode gdb)
  oscar_add_pytest(symbolize ${topic} test_${topic}.py)
endforeach()

# The tests build these in many ways. This holds them to the project's warnings.
file(GLOB programs CONFIGURE_DEPENDS programs/*.c programs/*.cpp)
add_library(symbolize_programs OBJECT ${programs})
target_link_libraries(symbolize_programs PRIVATE subject_flags)
