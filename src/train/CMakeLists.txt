heed_layer(train USES report LIBRARIES ${CMAKE_DL_LIBS})
add_subdirectory(distributed/mpi)
