include("${PROJECT_SOURCE_DIR}/cmake/Layers.cmake")
include("${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake")

quantscope_layer(base LIBRARIES OpenSSL::Crypto PkgConfig::HWLOC PkgConfig::LIBZIP TBB::tbb ${CMAKE_DL_LIBS})
target_link_libraries(qs_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(qs_base PUBLIC QUANTSCOPE_VERSION="${PROJECT_VERSION}")

quantscope_layer(quant USES base)
target_compile_options(qs_quant PRIVATE -O3)
quantscope_layer(gguf USES quant)
quantscope_layer(integrity USES gguf)
quantscope_layer(text USES gguf LIBRARIES PkgConfig::PCRE2 PkgConfig::UTF8PROC)
quantscope_layer(graph USES quant)
quantscope_layer(cpu USES graph)
target_compile_options(qs_cpu PRIVATE -O3 -fno-math-errno -fno-trapping-math)
# Only these files use newer instructions; cpu/dispatch.cpp picks among them at run time.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set(avx2 -mavx2 -mfma -mf16c)
    set_source_files_properties(cpu/isa/avx2.cpp PROPERTIES COMPILE_OPTIONS "${avx2}")
    set_source_files_properties(cpu/isa/avx_vnni.cpp PROPERTIES COMPILE_OPTIONS "${avx2};-mavxvnni")
    set_source_files_properties(cpu/isa/avx512.cpp PROPERTIES
        COMPILE_OPTIONS "${avx2};-mavx512f;-mavx512bw;-mavx512dq;-mavx512vl;-mavx512vnni")
else()
    set_source_files_properties(cpu/isa/avx2.cpp cpu/isa/avx_vnni.cpp cpu/isa/avx512.cpp
        PROPERTIES HEADER_FILE_ONLY ON)
endif()

quantscope_layer(vulkan USES graph)
target_include_directories(qs_vulkan SYSTEM PUBLIC "${VULKAN_HEADERS}")
quantscope_shaders(qs_vulkan "${CMAKE_CURRENT_SOURCE_DIR}/vulkan/shaders")

quantscope_layer(models USES gguf graph)
quantscope_layer(runtime USES cpu integrity models text vulkan)
quantscope_layer(analysis USES runtime)
quantscope_layer(chats USES runtime LIBRARIES SQLiteCpp)
quantscope_layer(compare USES analysis)
quantscope_layer(convert USES text)
quantscope_layer(library USES convert)
target_include_directories(qs_library SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})

add_library(qs_engine INTERFACE)
target_link_libraries(qs_engine INTERFACE qs_chats qs_compare qs_library)
