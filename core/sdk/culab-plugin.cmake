# culab_add_plugin(NAME SOURCE...) builds the plugin NAME.so.

# CMake before 3.25.2 does not know that nvcc speaks C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# Of the sources and the headers beside them, so that culab merge can tell builds of other code apart.
function(culab_digest_sources result)
  set(digests)
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    get_filename_component(folder "${source}" DIRECTORY)
    file(GLOB files "${source}" "${folder}/*.cuh" "${folder}/*.h" "${folder}/*.hpp")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    foreach(file IN LISTS files)
      file(SHA256 "${file}" digest)
      list(APPEND digests ${digest})
    endforeach()
  endforeach()
  string(SHA256 digest "${digests}")
  string(SUBSTRING ${digest} 0 16 digest)
  set(${result} ${digest} PARENT_SCOPE)
endfunction()

function(culab_add_plugin name)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE culab::sdk)
  # Line numbers let the sanitizer say where a fault is, and cost no speed.
  target_compile_options(${name} PRIVATE
    $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo --extended-lambda --expt-relaxed-constexpr>)
  culab_digest_sources(digest ${ARGN})
  target_compile_definitions(${name} PRIVATE CULAB_SOURCE_DIGEST="${digest}")
  target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(${name} PROPERTIES PREFIX "" CUDA_STANDARD 20 CXX_STANDARD 20)

  # Where culab looks for the kernels that have files of their own.
  get_filename_component(first "${ARGV1}" ABSOLUTE)
  get_filename_component(folder "${first}" DIRECTORY)
  file(GENERATE OUTPUT "$<TARGET_FILE_DIR:${name}>/${name}.folder" CONTENT "${folder}")

  # For the cards that were found, from Hopper on, it may use the instructions that only they have.
  if(CMAKE_CUDA_ARCHITECTURES STREQUAL CULAB_FOUND_ARCHITECTURES)
    list(TRANSFORM CMAKE_CUDA_ARCHITECTURES APPEND a-real REGEX "^(9|1[0-9])[0-9]$" OUTPUT_VARIABLE own)
    set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${own}")
  endif()
endfunction()

# Machine code for each card that nvcc knows, and PTX for one that is newer. Without a card, Turing
# with PTX for later ones.
function(culab_architectures_for_cards nvcc result)
  find_program(CULAB_NVIDIA_SMI nvidia-smi PATHS /usr/lib/wsl/lib)
  execute_process(COMMAND "${CULAB_NVIDIA_SMI}" --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]\n" cards "${cards}")
  string(REGEX REPLACE "[.\n]" "" cards "${cards}")
  execute_process(COMMAND "${nvcc}" --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)

  set(chosen)
  foreach(card IN LISTS cards)
    set(nearest)
    foreach(number IN LISTS known)
      if(number EQUAL card)
        set(nearest ${number})
      elseif(number LESS card)
        set(nearest ${number}-virtual)
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  if(NOT cards OR NOT known)
    set(chosen 75)
  elseif(NOT chosen)
    message(FATAL_ERROR "${nvcc} no longer compiles for sm_${cards}. Install CUDA 12.9, and set CUDA_HOME to it.")
  endif()
  list(REMOVE_DUPLICATES chosen)
  set(${result} "${chosen}" PARENT_SCOPE)
endfunction()

# Call before enabling CUDA. Chooses the nvcc of CUDA_HOME and the cards that are present, unless
# others were asked for.
macro(culab_choose_architecture)
  if(DEFINED ENV{CUDACXX})
    set(culab_nvcc "$ENV{CUDACXX}")
  else()
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATH_SUFFIXES bin PATHS /usr/local/cuda/bin)
    set(culab_nvcc "${CMAKE_CUDA_COMPILER}")
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    culab_architectures_for_cards("${culab_nvcc}" culab_found)
    set(CMAKE_CUDA_ARCHITECTURES "${culab_found}" CACHE STRING "The GPUs to build for")
    set(CULAB_FOUND_ARCHITECTURES "${culab_found}" CACHE INTERNAL "")
  endif()
endmacro()
