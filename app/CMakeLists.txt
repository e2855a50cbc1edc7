file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(quantscope-cli ${cli_sources})
target_include_directories(quantscope-cli PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(quantscope-cli PRIVATE qs_engine CLI11::CLI11)
# Argument parsing is not hot, and CLI11 is the slowest header in the build to optimise.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(QUANTSCOPE_WINDOW)
    add_executable(quantscope main.cpp)
    target_link_libraries(quantscope PRIVATE qs_ui)
endif()
