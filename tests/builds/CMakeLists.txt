cmake_minimum_required(VERSION 3.19)
project(width C ISPC)
add_executable(width width_host.c width.ispc)
set_target_properties(width PROPERTIES
    ISPC_INSTRUCTION_SETS "sse4-i32x4;avx1-i32x8;avx2-i32x8;avx512skx-x16"
    POSITION_INDEPENDENT_CODE ON)
