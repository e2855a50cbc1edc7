# Tests spend their time in the engine, so their own code is left unoptimised to build quickly.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# Free of Qt, since the GPU bundle's generators use it too.
set(model_sources support/golden_cases.cpp support/tiny_model.cpp)
add_library(qs_test_models STATIC ${model_sources})
target_include_directories(qs_test_models PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(qs_test_models PUBLIC qs_engine)

file(GLOB support_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" support/*.cpp)
list(REMOVE_ITEM support_sources ${model_sources})
add_library(qs_test_support STATIC ${support_sources})
target_link_libraries(qs_test_support PUBLIC qs_test_models Qt6::Test Qt6::Network SQLiteCpp TBB::tbb)
set_source_files_properties(support/attention_check.cpp support/experts_check.cpp support/tiny_model.cpp
    PROPERTIES COMPILE_OPTIONS -O2)
target_compile_definitions(qs_test_support PRIVATE
    QUANTSCOPE_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}" QUANTSCOPE_BIN_DIR="${PROJECT_BINARY_DIR}/bin")

# An object, as nothing refers to it and a static library would leave it out.
add_library(qs_own_folders OBJECT own_folders.cpp)
target_link_libraries(qs_own_folders PUBLIC qs_test_support)

# FOLDER/NAME_test.cpp becomes the program and the CTest test FOLDER_NAME.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp)
foreach(source IN LISTS test_sources)
    string(REGEX REPLACE "_test\\.cpp$" "" name "${source}")
    string(REPLACE "/" "_" name "${name}")
    if(name MATCHES "^ui_" AND NOT QUANTSCOPE_WINDOW)
        continue()
    endif()
    add_executable(${name} "${source}")
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    target_link_libraries(${name} PRIVATE qs_own_folders)
    if(name MATCHES "^ui_")
        target_link_libraries(${name} PRIVATE qs_ui)
    elseif(name MATCHES "^cli_")
        add_dependencies(${name} quantscope-cli)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)"
        ENVIRONMENT "QT_QPA_PLATFORM=offscreen;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation")
    if(name MATCHES "conformance")
        set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "QUANTSCOPE_CONFORMANCE is not set")
    endif()
endforeach()

add_executable(faulty_cli cli/faulty_cli.cpp $<TARGET_OBJECTS:quantscope-cli>)
target_link_libraries(faulty_cli PRIVATE qs_test_support)
add_dependencies(cli_gpu faulty_cli)

add_executable(write_golden_models oracle/write_golden_models.cpp)
target_link_libraries(write_golden_models PRIVATE qs_test_models)

add_executable(make_model bench/make_model.cpp)
target_link_libraries(make_model PRIVATE qs_test_models)

add_executable(encode_bench bench/encode_bench.cpp)
target_link_libraries(encode_bench PRIVATE qs_test_models)

add_executable(sampler_bench bench/sampler_bench.cpp)
target_link_libraries(sampler_bench PRIVATE qs_runtime)

if(QUANTSCOPE_WINDOW)
    add_executable(explore_bench bench/explore_bench.cpp)
    target_link_libraries(explore_bench PRIVATE qs_own_folders qs_ui)
    add_executable(chat_bench bench/chat_bench.cpp)
    set_target_properties(chat_bench PROPERTIES AUTOMOC ON)
    target_link_libraries(chat_bench PRIVATE qs_own_folders qs_ui)
endif()

add_executable(cpu_kernel_sets cpu/kernel_sets.cpp)
target_link_libraries(cpu_kernel_sets PRIVATE qs_cpu)
add_test(NAME cpu_kernel_sets COMMAND cpu_kernel_sets)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    include(cpu/neon.cmake)
    add_test(NAME cpu_isolation COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
        "-DOBJECTS=$<FILTER:$<TARGET_OBJECTS:qs_cpu>$<SEMICOLON>$<TARGET_OBJECTS:qs_encode>,INCLUDE,isa/avx>" -P "${CMAKE_CURRENT_SOURCE_DIR}/cpu/isolation.cmake")
endif()
