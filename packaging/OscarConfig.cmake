# find_package(Oscar) gives Oscar::oscar, the library, and Oscar::command, the `oscar` command.
include("${CMAKE_CURRENT_LIST_DIR}/OscarTargets.cmake")

if(NOT TARGET Oscar::command)
  add_executable(Oscar::command IMPORTED)
  get_filename_component(_oscar_command "${CMAKE_CURRENT_LIST_DIR}/../../../bin/oscar" REALPATH)
  set_target_properties(Oscar::command PROPERTIES IMPORTED_LOCATION "${_oscar_command}")
  unset(_oscar_command)
endif()
