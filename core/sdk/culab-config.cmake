# find_package(culab) gives the target culab::sdk and the function culab_add_plugin, and enables CUDA.

include("${CMAKE_CURRENT_LIST_DIR}/culab-plugin.cmake")

if(NOT TARGET culab::sdk)
  get_filename_component(culab_include "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(culab::sdk INTERFACE IMPORTED)
  target_include_directories(culab::sdk INTERFACE "${culab_include}")
endif()

culab_choose_architecture()
enable_language(CUDA)
