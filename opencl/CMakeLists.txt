add_library(OptSchedOpenCl STATIC ClApi.cpp ClColonyDevice.cpp ClDiagnosis.cpp
                                  ClPlatforms.cpp ClProgram.cpp)
target_include_directories(OptSchedOpenCl PUBLIC . "${OPENCL_INCLUDE_DIR}")
target_link_libraries(OptSchedOpenCl PUBLIC OptSchedSearch)

set(headers Dialect.h Pipeline.h Layout.h Worker.h RegisterFile.h Spills.h Walk.h Timing.h Ant.h Pheromone.h Moves.h LocalSearch.h Colony.h)
list(TRANSFORM headers PREPEND "${PROJECT_SOURCE_DIR}/include/optsched/Search/Kernel/")
optsched_embed(OptSchedOpenCl KernelSource ${headers} "${CMAKE_CURRENT_SOURCE_DIR}/Colony.cl")
