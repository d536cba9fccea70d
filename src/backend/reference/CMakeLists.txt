heed_backend(reference Eigen3::Eigen)
