file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(qs_ui STATIC ${sources})
set_target_properties(qs_ui PROPERTIES AUTOMOC ON)
target_include_directories(qs_ui PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(qs_ui PUBLIC qs_engine Qt6::Widgets PRIVATE Qt6::Charts Qt6::DBus Qt6::Svg PkgConfig::MD4C)
# Without the implicit conversion, visible text cannot skip tr() by accident.
target_compile_definitions(qs_ui PRIVATE QT_NO_CAST_FROM_ASCII)
# The window spends its time inside Qt, so a quicker build is worth more than optimised glue.
target_compile_options(qs_ui PRIVATE -Og)

set(resource_folder "${PROJECT_SOURCE_DIR}/resources")
file(GLOB_RECURSE resources CONFIGURE_DEPENDS "${resource_folder}/*.svg" "${resource_folder}/*.qss")
qt_add_resources(qs_ui resources PREFIX / BASE "${resource_folder}" FILES ${resources})
