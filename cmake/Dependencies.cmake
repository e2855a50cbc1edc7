find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(TBB REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
# Debian 12's headers use these types without including them.
target_compile_options(SQLiteCpp INTERFACE "SHELL:-include cstdint")

find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(PCRE2 REQUIRED IMPORTED_TARGET libpcre2-8)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

# Only headers and a compiler: the loader is looked for at run time. VULKAN_SDK may name newer ones.
find_path(VULKAN_HEADERS vulkan/vulkan.hpp HINTS "$ENV{VULKAN_SDK}/include" REQUIRED)
find_program(GLSLC glslc HINTS "$ENV{VULKAN_SDK}/bin" REQUIRED)

if(QUANTSCOPE_WINDOW)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg DBus)
    pkg_check_modules(MD4C REQUIRED IMPORTED_TARGET md4c)
endif()
if(QUANTSCOPE_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test Network)
endif()
