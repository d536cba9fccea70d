# The sanitizers would only find faults in PoCL, so this is no unit test.
add_executable(gpu_tests counts_test.cpp cuda_types_test.cpp models_test.cpp ../models/example_layers.cpp)
target_link_libraries(gpu_tests PRIVATE heed_test_support heed_train)
target_compile_options(gpu_tests PRIVATE -O0)
add_test(NAME gpu COMMAND gpu_tests)
set_tests_properties(gpu PROPERTIES LABELS gpu COST 90)
if(NOT HEED_CUDA_HEADERS)
  return()
endif()
target_include_directories(gpu_tests SYSTEM PRIVATE ${HEED_CUDA_HEADERS})
target_compile_definitions(gpu_tests PRIVATE HEED_HAS_CUDA_HEADERS)

# The stand-in is one library, under the names of both the driver and cuBLAS. tests/cli/test_gpu.py loads it.
file(GLOB kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/backend/gpu/kernels/*.cl)
set(kernel_names "")
foreach(file IN LISTS kernel_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} source)
  string(REGEX MATCHALL "\nKERNEL [a-z_]+" found "${source}")
  list(TRANSFORM found REPLACE "\nKERNEL (.*)" "ENTRY(\\1),")
  string(APPEND kernel_names ${found})
endforeach()
file(CONFIGURE OUTPUT kernel_names.inc CONTENT "@kernel_names@\n" @ONLY)

add_library(cuda_stand_in SHARED stand_in/driver.cpp stand_in/threads.cpp)
target_include_directories(cuda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(cuda_stand_in SYSTEM PRIVATE ${HEED_CUDA_HEADERS})
# A fortified longjmp refuses to go to another stack.
target_compile_options(cuda_stand_in PRIVATE -U_FORTIFY_SOURCE -Wno-sign-compare -fvisibility-inlines-hidden)
set_target_properties(cuda_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD OFF
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda-stand-in)
foreach(major 12 13)
  add_custom_command(TARGET cuda_stand_in POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1
                                                             ${PROJECT_BINARY_DIR}/cuda-stand-in/libcublas.so.${major})
endforeach()
