# Every folder here that holds sources is a plugin of the same name. One that needs libraries or
# flags has a CMakeLists.txt of its own, which calls culab_add_plugin.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/culab/plugins")
set(culab_DIR "${PROJECT_BINARY_DIR}/lib/cmake/culab")

file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *)
foreach(name IN LISTS entries)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cu" "${name}/*.cpp")
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt")
    add_subdirectory("${name}")
  elseif(sources)
    culab_add_plugin(${name} ${sources})
  endif()
  if(TARGET ${name})
    add_dependencies(culab-product ${name})
    install(TARGETS ${name} DESTINATION lib/culab/plugins)
  endif()
endforeach()
