#!/bin/bash
# Does the main job with the installation at $1, by flags and by CMake, outside the checkout.
set -euo pipefail
prefix=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")"/{kernels.c,run_kernels.c} "$work"
cd "$work"
export OPTSCHED_OPTIONS="CACHE_DIR=NONE STATS_FILE=$work/stats"

changed() { "$prefix/bin/optsched" stats --json stats | jq -e ".changed $1" && rm stats; }

# OpenCL proves that the plugin finds the server beside it.
eval "clang-19 -O3 $("$prefix/bin/optsched" flags --set DEVICE=OPENCL --set SERVER=PRIVATE \
  --set EFFORT=FAST --set FALLBACK=ERROR) kernels.c run_kernels.c -o direct"
./direct
grep -q '"device":"OPENCL"' stats
changed '> 0'

mkdir config
cp "$prefix/share/optsched/configs/fast/sched.ini" config
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.24)
project(User C)
find_package(OptSched 1 REQUIRED)
add_executable(program kernels.c run_kernels.c)
optsched_enable(program CONFIG config SET RANDOM_SEED=3 THREADS=1)
END
cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=clang-19 -DCMAKE_BUILD_TYPE=Release \
  "-DCMAKE_PREFIX_PATH=$prefix"
cmake --build build
build/program
changed '> 0'

echo 'USE_OPT_SCHED NO' >>config/sched.ini
cmake --build build
changed '== 0'

cmake -S . -B build -DOPTSCHED_SET=USE_OPT_SCHED=YES
cmake --build build
changed '> 0'

# Under LTO, the program's link generates the code of a library that alone is enabled.
sed -i 's/ kernels.c run/ run/; s/enable(program/enable(kernels/' CMakeLists.txt
sed -i '/^add_executable/a add_library(kernels STATIC kernels.c)\ntarget_link_libraries(program kernels)' \
  CMakeLists.txt
for lto in -DCMAKE_C_FLAGS=-flto "-DCMAKE_C_FLAGS= -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"; do
  # shellcheck disable=SC2086
  cmake -S . -B build $lto -DCMAKE_EXE_LINKER_FLAGS=-rdynamic
  cmake --build build
  build/program
  changed '> 0'
done
