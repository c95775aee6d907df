include(CMakePackageConfigHelpers)

set(generated "${CMAKE_CURRENT_BINARY_DIR}")
add_executable(Oscar::command ALIAS oscar_cli)

add_custom_command(OUTPUT oscar.1
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/make-man.sh" "$<TARGET_FILE:oscar_cli>" oscar.1
  DEPENDS oscar_cli make-man.sh help-to-man.awk oscar.1.tail VERBATIM)
add_custom_target(oscar_man ALL DEPENDS oscar.1)

configure_file(oscar.pc.in oscar.pc @ONLY)
write_basic_package_version_file(OscarConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(EXPORT Oscar NAMESPACE Oscar:: FILE OscarTargets.cmake DESTINATION lib/cmake/Oscar)
install(FILES OscarConfig.cmake "${generated}/OscarConfigVersion.cmake" DESTINATION lib/cmake/Oscar)
install(FILES "${generated}/oscar.pc" DESTINATION lib/pkgconfig)
install(FILES "${generated}/oscar.1" DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME oscar)
install(FILES ../LICENSE DESTINATION share/doc/oscar RENAME copyright)
install(FILES ../README.md ../CHANGELOG.md DESTINATION share/doc/oscar)
install(DIRECTORY ../docs DESTINATION share/doc/oscar)
install(SCRIPT systemd/install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  include(debian.cmake)
endif()
