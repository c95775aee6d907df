# `cpack` makes a .deb for each install component. None is stripped: the gdb extension reads the
# runtime's debug information.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Oscar authors")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_SOURCE_DIR}/debian-options.cmake")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_OSCAR_BINARY_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_SET_DESTDIR ON) # so that the systemd examples name /usr
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

set(CPACK_DEBIAN_OSCAR_PACKAGE_NAME oscar)
set(CPACK_DEBIAN_OSCAR_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_OSCAR_PACKAGE_SUGGESTS "bash-completion, clang-14, gdb")
set(CPACK_DEBIAN_OSCAR_DESCRIPTION
    "The first access to a freed object kills the program with a report.\n"
    "This package has the oscar command, the library to preload or link, and its headers.")
string(JOIN "" CPACK_DEBIAN_OSCAR_DESCRIPTION ${CPACK_DEBIAN_OSCAR_DESCRIPTION})

set(CPACK_DEBIAN_GLIBC_PACKAGE_NAME oscar-glibc)
set(CPACK_DEBIAN_GLIBC_DESCRIPTION
    "A glibc with Oscar as its malloc, for oscar run --libc. It does not replace the system's.")

set(CPACK_DEBIAN_DKMS_PACKAGE_NAME oscar-dkms)
set(CPACK_DEBIAN_DKMS_PACKAGE_ARCHITECTURE all)
set(CPACK_DEBIAN_DKMS_PACKAGE_SECTION kernel)
set(CPACK_DEBIAN_DKMS_PACKAGE_DEPENDS "dkms (>= 3)")
set(CPACK_DEBIAN_DKMS_DESCRIPTION
    "The sources of the module that lifts the mapping limit on kernels before Linux 6.15.")
foreach(script postinst prerm)
  configure_file(dkms/${script}.in dkms/${script} @ONLY)
  list(APPEND CPACK_DEBIAN_DKMS_PACKAGE_CONTROL_EXTRA "${generated}/dkms/${script}")
endforeach()
set(CPACK_DEBIAN_DKMS_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
