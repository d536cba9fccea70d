# Only headers are needed. The libraries are loaded when a command asks for their device.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(CLBLAST_HEADERS clblast_c.h REQUIRED)
find_path(HEED_CUDA_HEADERS cublas_api.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)

heed_backend(gpu)
heed_embed(heed_gpu kernels *.cl)
target_include_directories(heed_gpu SYSTEM PRIVATE ${OPENCL_HEADERS} ${CLBLAST_HEADERS})
if(HEED_CUDA_HEADERS AND EXISTS ${HEED_CUDA_HEADERS}/nvrtc.h)
  target_include_directories(heed_gpu SYSTEM PRIVATE ${HEED_CUDA_HEADERS})
  target_compile_definitions(heed_gpu PRIVATE HEED_HAS_CUDA_HEADERS)
endif()
