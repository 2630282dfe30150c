find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt 8.1 REQUIRED)
find_package(muparser REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)
find_path(CMARK_INCLUDE cmark-gfm-core-extensions.h REQUIRED)
find_library(CMARK cmark-gfm REQUIRED)
find_library(CMARK_EXTENSIONS cmark-gfm-extensions REQUIRED)
find_path(CUPTI_INCLUDE cupti_activity.h REQUIRED
  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")

add_library(culab_sdk INTERFACE)
add_library(culab::sdk ALIAS culab_sdk)
target_include_directories(culab_sdk INTERFACE sdk)

# culab_part(FOLDER USES part... NEEDS library...) makes a library of a folder. A part sees only the
# headers of the parts that it uses, so an include of any other does not compile.
function(culab_part folder)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES;NEEDS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/headers/${folder}")
  file(MAKE_DIRECTORY "${headers}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" "${headers}/${folder}" SYMBOLIC)

  add_library(culab_${folder} STATIC ${sources})
  set_target_properties(culab_${folder} PROPERTIES UNITY_BUILD ${CULAB_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(TRANSFORM part_USES PREPEND culab_)
  target_include_directories(culab_${folder} PUBLIC "${headers}")
  target_link_libraries(culab_${folder} PUBLIC ${part_USES} PRIVATE ${part_NEEDS})
endfunction()

culab_part(base)
culab_part(model USES base NEEDS nlohmann_json::nlohmann_json)
culab_part(data USES model)
culab_part(stats USES model)
culab_part(space USES model NEEDS muparser::muparser)
# The target's name changed in yaml-cpp 0.8.
culab_part(config USES space NEEDS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
culab_part(execute USES model)
culab_part(build USES execute)
culab_part(passes USES build stats)
culab_part(store USES config)
culab_part(analyse USES stats)
culab_part(program USES passes analyse trace)
culab_part(run USES program store)
culab_part(report USES analyse NEEDS ${CMARK_EXTENSIONS} ${CMARK})
target_include_directories(culab_report SYSTEM PRIVATE "${CMARK_INCLUDE}")
culab_part(cli USES run report)
culab_part(trace NEEDS ${CMAKE_DL_LIBS})
culab_part(worker USES data stats sdk trace NEEDS ${CMAKE_DL_LIBS})

target_link_libraries(culab_base PUBLIC Boost::headers fmt::fmt Threads::Threads)
target_compile_definitions(culab_base PUBLIC CULAB_VERSION="${PROJECT_VERSION}")
if(CULAB_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_compile_options(culab_base PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  target_link_options(culab_base PUBLIC ${sanitizers})
endif()
if(CULAB_FUZZ)
  target_compile_options(culab_base PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fsanitize=fuzzer-no-link>)
endif()

# Most of a first build is spent on the same headers, and on optimising code that only waits.
set(waiting_parts config execute build passes store analyse run report cli)
target_precompile_headers(culab_base PRIVATE <algorithm> <cmath> <filesystem> <fmt/format.h>
  <functional> <map> <optional> <set> <span> <string> <vector>)
foreach(part IN LISTS waiting_parts ITEMS model data stats space program worker)
  target_precompile_headers(culab_${part} REUSE_FROM culab_base)
  if(part IN_LIST waiting_parts AND NOT CULAB_SANITIZE)
    target_compile_options(culab_${part} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endforeach()

# CUPTI is opened at run time, so only its header is needed here.
cmake_path(GET CUPTI_INCLUDE PARENT_PATH cupti_root)
file(GLOB cupti_folder "${cupti_root}/lib64" "${cupti_root}/lib")
list(GET cupti_folder 0 cupti_folder)
target_include_directories(culab_trace SYSTEM PUBLIC "${CUPTI_INCLUDE}" ${CUDAToolkit_INCLUDE_DIRS})
# For their plain structs.
target_include_directories(culab_trace PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/headers/model" "${CMAKE_CURRENT_BINARY_DIR}/headers/base")
target_compile_definitions(culab_trace PRIVATE CULAB_CUPTI_FOLDER="${cupti_folder}")
target_compile_definitions(culab_worker PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(culab_worker PUBLIC CUDA::cudart_static)

# It is loaded into other people's programs, so it brings no library that could clash with theirs.
file(GLOB injected CONFIGURE_DEPENDS injected/*.cpp)
add_library(culab-injected MODULE ${injected})
target_include_directories(culab-injected PRIVATE .)
target_link_libraries(culab-injected PRIVATE culab_trace Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(culab-injected PRIVATE -static-libstdc++ -static-libgcc
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/injected/exports.map")
set_target_properties(culab-injected PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/culab")
# Its files stay apart, so that the injected library takes only those that it needs.
set_target_properties(culab_trace PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
install(TARGETS culab-injected DESTINATION lib/culab)

add_executable(culab cli/main.cpp)
target_link_libraries(culab PRIVATE culab_cli CLI11::CLI11)
add_dependencies(culab culab-injected)
add_executable(culab-worker worker/main.cpp)
target_link_libraries(culab-worker PRIVATE culab_worker)

# Libraries outside the system's folders, as in a conda environment, are still found once installed.
set_target_properties(culab culab-worker PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS culab culab-worker DESTINATION bin)
