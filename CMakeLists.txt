cmake_minimum_required(VERSION 4.4)
project(Quantscope VERSION 0.1.0 LANGUAGES CXX)

option(QUANTSCOPE_WINDOW "Build the window (needs Qt)" ON)
option(QUANTSCOPE_TESTS "Build the tests (needs Qt)" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(engine)
if(QUANTSCOPE_WINDOW)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
if(QUANTSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
