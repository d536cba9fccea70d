heed_layer(cli USES interop experiment server LIBRARIES CLI11::CLI11)
# The commands only parse and hand over, which takes microseconds either way. Optimising CLI11 takes most of a minute.
target_compile_options(heed_cli PRIVATE -O0)

add_executable(heed main.cpp)
target_link_libraries(heed PRIVATE heed_cli)
set_target_properties(heed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where `heed init` finds the bundled corpus before heed is installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data RESULT ignored SYMBOLIC)
