# Cross-compiles the NEON and scalar kernels with kernel_sets.cpp, and runs that under an emulator.
find_program(ARM_COMPILER aarch64-linux-gnu-g++)
find_program(ARM_EMULATOR qemu-aarch64)
if(NOT ARM_COMPILER OR NOT ARM_EMULATOR)
    add_test(NAME cpu_neon COMMAND "${CMAKE_COMMAND}" -E echo "Needs g++-aarch64-linux-gnu and qemu-user")
    set_tests_properties(cpu_neon PROPERTIES SKIP_REGULAR_EXPRESSION "Needs")
    return()
endif()

get_directory_property(common_flags COMPILE_OPTIONS)
set(objects)
foreach(source engine/cpu/isa/neon.cpp engine/cpu/isa/scalar.cpp engine/quant/formats/codebooks.cpp
        tests/cpu/kernel_sets.cpp)
    cmake_path(GET source STEM stem)
    set(object "${CMAKE_CURRENT_BINARY_DIR}/arm_${stem}.o")
    set(flags -O1)
    if(stem STREQUAL "neon")
        set(flags ${QUANTSCOPE_KERNEL_FLAGS} ${QUANTSCOPE_NEON_FLAGS})
    endif()
    add_custom_command(OUTPUT "${object}" DEPFILE "${object}.d" COMMENT "Compiling ${source} for ARM"
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} "${ARM_COMPILER}" -std=c++23 ${common_flags} ${flags}
            "$<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror>" -I "${PROJECT_SOURCE_DIR}/engine"
            -MD -MF "${object}.d" -c "${PROJECT_SOURCE_DIR}/${source}" -o "${object}"
        VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND objects "${object}")
endforeach()
add_custom_command(OUTPUT arm_kernel_sets DEPENDS ${objects}
    COMMAND "${ARM_COMPILER}" -static ${objects} -o arm_kernel_sets VERBATIM)
add_custom_target(cpu_neon ALL DEPENDS arm_kernel_sets)
# A core with the dot product and none of the later extensions.
add_test(NAME cpu_neon COMMAND "${ARM_EMULATOR}" -cpu cortex-a76 arm_kernel_sets)
