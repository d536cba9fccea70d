# The Python module holds these objects too, so that it needs no library beside it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(heed_api OBJECT ${sources})
target_link_libraries(heed_api PUBLIC heed_document heed_experiment)

add_library(heed_library SHARED)
target_link_libraries(heed_library PRIVATE heed_api)
target_include_directories(heed_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(heed_library INTERFACE cxx_std_17)
target_link_options(heed_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Programs keep compiling against later releases, but the option structs may grow, so each has its own library name.
set_target_properties(heed_library PROPERTIES OUTPUT_NAME heed EXPORT_NAME heed VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_library(heed::heed ALIAS heed_library)
