add_library(OptSchedCuda STATIC CudaDiagnosis.cpp)
target_include_directories(OptSchedCuda PUBLIC .)
target_link_libraries(OptSchedCuda PUBLIC OptSchedSearch)

# Sets `usable` if nvcc works with its host compiler, and says what to do if not.
function(optsched_check_nvcc usable)
  set(probe "${CMAKE_CURRENT_BINARY_DIR}/probe.cu")
  file(WRITE "${probe}" "__global__ void probe() {}\n")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" ${host} -E "${probe}"
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failed)
    message(WARNING "nvcc rejects the host compiler, so CUDA is left out:\n${complaint}\n"
                    "Install a GCC that this CUDA release supports and configure with "
                    "-DCMAKE_CUDA_HOST_COMPILER=g++-N, or pass -DOPTSCHED_CUDA=OFF.")
  else()
    set(${usable} TRUE PARENT_SCOPE)
  endif()
endfunction()

if(OPTSCHED_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    optsched_check_nvcc(nvcc_works)
  endif()
endif()
if(NOT nvcc_works)
  message(STATUS "OptSched: building without CUDA")
  target_sources(OptSchedCuda PRIVATE NoCuda.cpp)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  # Machine code for each of these that the toolkit knows, and PTX for the newest. PTX runs only on
  # its own architecture and later ones, so that of the oldest covers any GPU in between.
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
  foreach(architecture 75 80 86 89 90 100 110 120)
    if(known MATCHES "sm_${architecture}\n")
      list(APPEND architectures ${architecture}-real)
      set(newest ${architecture})
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} 75-virtual ${newest}-virtual
      CACHE STRING "CUDA architectures")
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# A target of its own, which needs no CUDA language outside this folder.
add_library(OptSchedCudaKernel OBJECT ColonyKernel.cu)
set_target_properties(OptSchedCudaKernel PROPERTIES CUDA_STANDARD 17)
target_include_directories(OptSchedCudaKernel PRIVATE "${PROJECT_SOURCE_DIR}/include")
target_compile_options(OptSchedCudaKernel PRIVATE -lineinfo
                       $<$<BOOL:${OPTSCHED_WERROR}>:-Werror=all-warnings>)
target_sources(OptSchedCuda PRIVATE CudaDevice.cpp $<TARGET_OBJECTS:OptSchedCudaKernel>)
target_link_libraries(OptSchedCuda PRIVATE CUDA::cudart_static)
