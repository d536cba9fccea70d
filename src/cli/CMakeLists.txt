find_package(CLI11 REQUIRED)

heed_layer(cli USES interop experiment server LIBRARIES CLI11::CLI11)
# Parsing takes microseconds either way, and optimising CLI11 takes most of a minute.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(heed main.cpp)
target_link_libraries(heed PRIVATE heed_cli)
set_target_properties(heed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where `heed init` finds the bundled corpus before heed is installed.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data RESULT ignored SYMBOLIC)
