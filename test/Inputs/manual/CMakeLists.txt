cmake_minimum_required(VERSION 3.24)
project(Example CXX)
add_executable(bench bench.cpp kernel.cpp)
