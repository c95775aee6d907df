oscar_subject(kernels views.c device.c stress.c runtime.c)
oscar_area(kernels)

# What ctest runs inside each guest.
set(guest "${CMAKE_CURRENT_BINARY_DIR}/guest")
configure_file(guest.cmake.in guest/CTestTestfile.cmake @ONLY)

foreach(series 6.1 6.12)
  set(kernel "${PROJECT_BINARY_DIR}/kernels/${series}")
  set(boot "${PROJECT_SOURCE_DIR}/scripts/guest" ${series}
      "${CMAKE_CURRENT_SOURCE_DIR}/in-guest.sh" "${guest}")
  add_test(NAME kernels.${series}.build
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-module.sh" ${series} "${kernel}")
  add_test(NAME kernels.${series}.module COMMAND ${boot} "${kernel}/module/oscar.ko")
  add_test(NAME kernels.${series}.fallback COMMAND ${boot})
  set_tests_properties(kernels.${series}.build PROPERTIES
    LABELS kernels FIXTURES_SETUP linux_${series})
  set_tests_properties(kernels.${series}.module kernels.${series}.fallback PROPERTIES
    LABELS kernels FIXTURES_REQUIRED linux_${series} COST 100
    ENVIRONMENT "OSCAR_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()

add_test(NAME kernels.dkms COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/dkms.sh" "${PROJECT_BINARY_DIR}"
  ${PROJECT_VERSION} "${PROJECT_BINARY_DIR}/kernels/6.1")
set_tests_properties(kernels.dkms PROPERTIES LABELS kernels FIXTURES_REQUIRED linux_6.1)
