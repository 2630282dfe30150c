find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)
include(Catch)

# ---- Plugins that only tests use ----

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
foreach(name misbehave references awkward deceive honest reads leaky pool_check causes launches loads rows)
  culab_add_plugin(${name} fixtures/${name}.cu)
endforeach()
culab_add_plugin(tunable fixtures/tuning/tunable.cu)

# It is built on the last release's headers alone, as a plugin from that release was.
add_library(frozen2 MODULE fixtures/v2/frozen2.cu)
target_include_directories(frozen2 PRIVATE fixtures/v2)
set_target_properties(frozen2 PROPERTIES PREFIX "")
configure_file(fixtures/v2/frozen2.cuh plugins/frozen2.cuh COPYONLY)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins/mocks")
add_library(nvml SHARED fixtures/nvml.cpp)
set_target_properties(nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
add_library(profiler SHARED fixtures/profiler.cpp)
target_link_libraries(profiler PRIVATE CUDA::toolkit)
add_library(full_disk SHARED fixtures/full_disk.cpp)
target_link_libraries(full_disk PRIVATE ${CMAKE_DL_LIBS})
add_library(no_locks SHARED fixtures/no_locks.cpp)
add_library(logged_sync SHARED fixtures/logged_sync.cpp)
add_executable(without_call fixtures/without_call.cpp)
target_include_directories(without_call SYSTEM PRIVATE "${SECCOMP_INCLUDE}")
target_link_libraries(without_call PRIVATE ${SECCOMP})
add_library(nfs SHARED fixtures/nfs.cpp)
target_link_libraries(nfs PRIVATE ${CMAKE_DL_LIBS})

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins/old_driver")
add_library(old_driver SHARED fixtures/old_driver.cpp)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins/unloadable")
set(unloadable no_entry newer missing_symbol missing_library crashes hangs)
foreach(flaw IN LISTS unloadable)
  add_library(${flaw} MODULE fixtures/unloadable.cpp)
  target_compile_definitions(${flaw} PRIVATE FLAW=${flaw})
  target_link_libraries(${flaw} PRIVATE culab::sdk)
  set_target_properties(${flaw} PROPERTIES PREFIX "" SKIP_BUILD_RPATH ON)
endforeach()
target_compile_definitions(no_entry PRIVATE WITHOUT_ENTRY)
add_library(absent SHARED fixtures/old_driver.cpp)
target_link_libraries(missing_library PRIVATE -Wl,--no-as-needed absent)

# ---- The tests ----

# Optimising tests takes longer than running them.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

add_library(test_support STATIC support/sandbox.cpp support/samples.cpp support/home.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC culab_cli culab::sdk Boost::headers nlohmann_json::nlohmann_json)
target_compile_definitions(test_support PUBLIC
  CULAB_SOURCE="${PROJECT_SOURCE_DIR}" CULAB_BUILD="${PROJECT_BINARY_DIR}")

function(culab_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;PROPERTIES")
  file(GLOB sources CONFIGURE_DEPENDS ${tests_SOURCES})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support Catch2::Catch2WithMain)
  target_precompile_headers(${name} PRIVATE support/test.hpp)
  # A skip is known by its words, since Catch2 3 replaces SKIP_RETURN_CODE with its own.
  catch_discover_tests(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:.it.needs" TIMEOUT 300 ${tests_PROPERTIES})
endfunction()

set(host_tests base model data space config stats fence execute build passes store subject/capture subject/program subject/python run analyse judge report cli sdk trace worker)
list(TRANSFORM host_tests APPEND /*_test.cpp)
culab_tests(culab-tests SOURCES ${host_tests} PROPERTIES LABELS host)
target_link_libraries(culab-tests PRIVATE culab_worker)
add_dependencies(culab-tests culab-product misbehave references awkward loads rows tunable frozen2 nvml profiler full_disk nfs no_locks logged_sync without_call old_driver ${unloadable})
# One at a time, since tests that share a card would disturb each other.
culab_tests(culab-gpu-tests SOURCES gpu/*_test.cpp PROPERTIES LABELS gpu RESOURCE_LOCK gpu)

add_executable(culab-slurm-tests slurm/slurm_test.cpp)
target_link_libraries(culab-slurm-tests PRIVATE test_support Catch2::Catch2WithMain)
add_test(NAME "Slurm: a real cluster of two nodes"
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/slurm/cluster" $<TARGET_FILE:culab-slurm-tests>)
set_tests_properties("Slurm: a real cluster of two nodes" PROPERTIES LABELS slurm SKIP_RETURN_CODE 77 TIMEOUT 300)

add_executable(culab-benchmark benchmarks/main.cpp benchmarks/checks.cpp benchmarks/runner.cpp
               benchmarks/timing.cpp benchmarks/tuning.cpp)
target_link_libraries(culab-benchmark PRIVATE test_support)
add_executable(culab-score-search benchmarks/score_search.cpp)
target_link_libraries(culab-score-search PRIVATE culab_space)

# Without CULAB_FUZZ they are compiled but not linked, so that they cannot go stale.
foreach(reader config results journal array program outputs capture)
  if(CULAB_FUZZ)
    add_executable(fuzz-${reader} fuzz/${reader}.cpp)
    target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${reader} OBJECT fuzz/${reader}.cpp)
  endif()
  target_link_libraries(fuzz-${reader} PRIVATE test_support culab_data)
endforeach()
