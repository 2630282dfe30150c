cmake_minimum_required(VERSION 3.22)

set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
project(culab VERSION 1.0.0 DESCRIPTION "A CUDA experiment runner" LANGUAGES CXX)

option(CULAB_TESTS "Build the tests" ON)
option(CULAB_SANITIZE "Build the programs and tests with ASan and UBSan" OFF)
option(CULAB_FUZZ "Build the libFuzzer targets; needs clang" OFF)

include(core/sdk/culab-plugin.cmake)
culab_choose_architecture()
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
  message(FATAL_ERROR "culab needs CUDA 12.1 or later: 12.0 drops some designated initializers. Install it, and set CUDA_HOME.")
endif()
find_package(CUDAToolkit REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
# GCC 12 gives these about its own std::string and std::variant.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-maybe-uninitialized>")

# The build tree has the layout of an installation, so the programs find their files in one way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
function(culab_ship source destination)
  cmake_path(GET destination PARENT_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${source}" "${PROJECT_BINARY_DIR}/${destination}" SYMBOLIC)
  if(IS_DIRECTORY "${PROJECT_SOURCE_DIR}/${source}")
    install(DIRECTORY "${source}/" DESTINATION "${destination}")
  else()
    install(FILES "${source}" DESTINATION "${folder}")
  endif()
endfunction()

culab_ship(core/sdk/culab include/culab)
culab_ship(core/sdk/starter share/culab/starter)
culab_ship(configs share/culab/configs)
culab_ship(plugins share/culab/plugins)
culab_ship(docs share/culab/docs)
culab_ship(LICENSE share/culab/LICENSE)
foreach(file culab-config.cmake culab-plugin.cmake exports.map)
  culab_ship(core/sdk/${file} lib/cmake/culab/${file})
endforeach()

add_subdirectory(core)
add_custom_target(culab-product DEPENDS culab culab-worker)
add_subdirectory(plugins)
if(CULAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
include(CPack)
