find_package(Eigen3 REQUIRED NO_MODULE)

heed_backend(reference Eigen3::Eigen)
