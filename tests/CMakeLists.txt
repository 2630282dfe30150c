set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/plugins")
culab_add_plugin(misbehave fixtures/misbehave.cu)
culab_add_plugin(awkward fixtures/awkward.cu)
