# A module that heed loads only under mpirun, so that a plain start pays nothing for MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX QUIET)
if(NOT MPI_FOUND)
  message(STATUS "MPI was not found, so heed will train on one machine only")
  return()
endif()

add_library(heed_mpi MODULE mpi_communicator.cpp)
target_include_directories(heed_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(heed_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(heed_mpi PROPERTIES PREFIX "" OUTPUT_NAME heed-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                          INSTALL_RPATH_USE_LINK_PATH ON)
