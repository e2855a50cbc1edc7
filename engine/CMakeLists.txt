include("${PROJECT_SOURCE_DIR}/cmake/Layers.cmake")

quantscope_layer(base LIBRARIES OpenSSL::Crypto PkgConfig::HWLOC TBB::tbb)
target_link_libraries(qs_base PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(qs_base PUBLIC QUANTSCOPE_VERSION="${PROJECT_VERSION}")

quantscope_layer(quant USES base)
quantscope_layer(gguf USES quant)
quantscope_layer(text USES gguf LIBRARIES PkgConfig::PCRE2 PkgConfig::UTF8PROC)
quantscope_layer(graph USES quant)
quantscope_layer(cpu USES graph)
quantscope_layer(models USES gguf graph)
quantscope_layer(runtime USES cpu models text)
quantscope_layer(analysis USES runtime)
quantscope_layer(convert USES text)
quantscope_layer(library USES convert LIBRARIES CURL::libcurl)

add_library(qs_engine INTERFACE)
target_link_libraries(qs_engine INTERFACE qs_analysis qs_library)
