# quantscope_shaders(TARGET FOLDER)
# Compiles FOLDER's shaders to SPIR-V and builds them into TARGET, as vulkan/shaders.h declares.
#
#   NAME.comp              becomes "NAME"
#   per_format/NAME.comp   becomes "NAME.TYPE" for each formats/TYPE.glsl, which it gets by #include "format.glsl"
#   *cooperative*.comp     is left out unless the compiler and the headers know cooperative matrices

function(_quantscope_probe_cooperative result)
    set(probe "${CMAKE_CURRENT_BINARY_DIR}/probe.comp")
    file(WRITE "${probe}" "#version 460\n#extension GL_KHR_cooperative_matrix : require\nvoid main() {}\n")
    execute_process(COMMAND "${GLSLC}" --target-env=vulkan1.2 "${probe}" -o "${probe}.spv"
        RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    file(STRINGS "${VULKAN_HEADERS}/vulkan/vulkan_core.h" declared REGEX "#define VK_KHR_cooperative_matrix ")
    if(declared AND NOT failed)
        set(${result} true PARENT_SCOPE)
    else()
        set(${result} false PARENT_SCOPE)
    endif()
endfunction()

# Adds to the caller's `outputs`, `arrays` and `rows`.
macro(_quantscope_shader name source)
    set(output "${built}/${name}.inc")
    add_custom_command(OUTPUT "${output}" DEPENDS "${source}" DEPFILE "${output}.d" COMMENT "Compiling shader ${name}"
        COMMAND "${GLSLC}" --target-env=vulkan1.2 -O -Werror -mfmt=num -MD -MF "${output}.d"
            -I "${folder}/include" -I "${folder}" ${ARGN} "${source}" -o "${output}" VERBATIM)
    string(MAKE_C_IDENTIFIER "code_${name}" array)
    list(APPEND outputs "${output}")
    string(APPEND arrays "const uint32_t ${array}[] = {\n#include \"${name}.inc\"\n};\n")
    string(APPEND rows "    {\"${name}\", ${array}},\n")
endmacro()

function(quantscope_shaders target folder)
    _quantscope_probe_cooperative(cooperative)
    set(built "${CMAKE_CURRENT_BINARY_DIR}/shaders")
    file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.comp" "${folder}/per_format/*.comp")
    file(GLOB formats CONFIGURE_DEPENDS "${folder}/formats/*.glsl")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM stem)
        if(stem MATCHES "cooperative" AND NOT cooperative)
            continue()
        elseif(source MATCHES "/per_format/[^/]*$")
            foreach(format IN LISTS formats)
                cmake_path(GET format STEM type)
                file(CONFIGURE OUTPUT "${built}/${type}/format.glsl" CONTENT "#include \"formats/${type}.glsl\"\n")
                _quantscope_shader("${stem}.${type}" "${source}" -I "${built}/${type}")
            endforeach()
        else()
            _quantscope_shader("${stem}" "${source}")
        endif()
    endforeach()

    file(CONFIGURE OUTPUT "${built}/shaders.cpp" @ONLY CONTENT [[
#include "vulkan/shaders.h"
namespace qs::vulkan {
namespace {
@arrays@
constexpr Shader all[] = {
@rows@};
}
constinit const std::span<const Shader> builtShaders = all;
constinit const bool hasCooperativeShaders = @cooperative@;
}
]])
    target_sources(${target} PRIVATE "${built}/shaders.cpp")
    set_source_files_properties("${built}/shaders.cpp" PROPERTIES OBJECT_DEPENDS "${outputs}")
endfunction()
