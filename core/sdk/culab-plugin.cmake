# culab_add_plugin(NAME SOURCE...) builds the plugin NAME.so.

# CMake 3.25 does not know that nvcc speaks C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

function(culab_add_plugin name)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE culab::sdk)
  # Line numbers let the sanitizer say where a fault is, and cost no speed.
  target_compile_options(${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo --extended-lambda --expt-relaxed-constexpr>)
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_STANDARD 20 CXX_STANDARD 20)
endfunction()

# Call before enabling CUDA. Chooses the GPU that is present, or else Turing with PTX for later GPUs.
macro(culab_choose_architecture)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE culab_found ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]\n" culab_found "${culab_found}")
    string(REGEX REPLACE "[.\n]" "" culab_found "${culab_found}")
    list(REMOVE_DUPLICATES culab_found)
    if(NOT culab_found)
      set(culab_found 75)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${culab_found}")
  endif()
endmacro()
