# What `cmake --install` and `cpack` give.
include(CMakePackageConfigHelpers)

add_executable(write_manuals manuals.cpp)
target_link_libraries(write_manuals PRIVATE heed_cli CLI11::CLI11)
target_compile_options(write_manuals PRIVATE -O0)
add_custom_command(OUTPUT heed.1 heed.bash COMMAND write_manuals DEPENDS write_manuals)
add_custom_target(manuals ALL DEPENDS heed.1 heed.bash)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME core)
set(root ${PROJECT_SOURCE_DIR})
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/heed)

# The program finds its own files from its place, so these folders are fixed: see base/os/installation.hpp.
install(TARGETS heed DESTINATION bin)
install(DIRECTORY ${root}/configs ${root}/data DESTINATION share/heed PATTERN "*.py" EXCLUDE PATTERN __pycache__ EXCLUDE)
if(TARGET heed_mpi)
  install(TARGETS heed_mpi LIBRARY DESTINATION lib/heed COMPONENT mpi)
endif()

install(TARGETS heed_library EXPORT heed LIBRARY COMPONENT core NAMELINK_COMPONENT core)
install(DIRECTORY ${root}/include/heed TYPE INCLUDE)
install(EXPORT heed NAMESPACE heed:: FILE heedConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(heedConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heedConfigVersion.cmake DESTINATION ${package_folder})

install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heed.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heed.bash DESTINATION share/bash-completion/completions RENAME heed)
install(FILES ${root}/README.md ${root}/LICENSE TYPE DOC)
install(DIRECTORY ${root}/docs ${root}/examples TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The heed project")
set(CPACK_PACKAGE_VENDOR "The heed project")
set(CPACK_RESOURCE_FILE_LICENSE ${root}/LICENSE)
set(CPACK_STRIP_FILES ON)

# MPI is a package of its own, because it brings many libraries that one machine does not need.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME heed)
set(CPACK_DEBIAN_CORE_PACKAGE_RECOMMENDS librsvg2-2)
set(CPACK_DEBIAN_CORE_PACKAGE_SUGGESTS heed-mpi)
set(CPACK_DEBIAN_CORE_DESCRIPTION "Trains, evaluates, serves and compares translation models. With its C++ library.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "heed (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_MPI_DESCRIPTION "The module with which heed trains on several machines.")
include(CPack)
