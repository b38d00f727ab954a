# Every build compiles the targets, so that they keep up with the code. Only a fuzz build links them.
file(GLOB sources CONFIGURE_DEPENDS *.[ch])
add_library(fuzz_targets OBJECT ${sources})
target_link_libraries(fuzz_targets PUBLIC ${HOTSPUR_LAYERS})

if(HOTSPUR_FUZZ)
    add_executable(fuzz)
    target_link_libraries(fuzz PRIVATE fuzz_targets)
    set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    file(STRINGS wrappers.c wrappers REGEX "__wrap_[a-z_]+\\(")
    list(TRANSFORM wrappers REPLACE ".*__wrap_([a-z_]+).*" "LINKER:--wrap=\\1")
    target_link_options(fuzz PRIVATE -no-pie ${wrappers})
endif()
