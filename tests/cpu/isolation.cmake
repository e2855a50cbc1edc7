# A function that an AVX object exports could be picked by the linker for a caller on an older CPU.
if(NOT OBJECTS)
    message(FATAL_ERROR "No objects to check")
endif()
foreach(object IN LISTS OBJECTS)
    execute_process(COMMAND "${NM}" --extern-only --defined-only --demangle "${object}"
        OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
    if(symbols MATCHES "[0-9a-f]+ [TW] ([^\n]*)")
        message(FATAL_ERROR "${object} exports ${CMAKE_MATCH_1}")
    endif()
endforeach()
