# How the layers are compiled for libFuzzer. Warnings are left to the plain build.
if(NOT CMAKE_C_COMPILER_ID STREQUAL Clang)
    message(FATAL_ERROR "libFuzzer needs clang; use an empty folder and -DCMAKE_C_COMPILER=clang")
endif()
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O1 -gline-tables-only -fno-omit-frame-pointer")
# Left out: adding 0 to NULL, as loops over an empty array do, and casts of absurd times and shares.
target_compile_options(hotspur_options INTERFACE -w -fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize=pointer-overflow,float-cast-overflow -fno-sanitize-recover=all)
target_link_options(hotspur_options INTERFACE -fsanitize=address,undefined,fuzzer -fuse-ld=lld)

# What only a live recording runs is compiled the quick way.
file(GLOB_RECURSE live_sources src/capture/*_linux.c src/record/bursts/*.c src/record/waits/*.c
    src/record/recorder.c src/isa/emulation/*.c)
set_source_files_properties(${live_sources} PROPERTIES COMPILE_OPTIONS "-O0;-fno-sanitize=all")
# No agent is built.
set_source_files_properties(src/capture/annotations/agent_link_linux.c PROPERTIES
    COMPILE_DEFINITIONS "HOTSPUR_AGENT_NAME=\"\";HOTSPUR_AGENT_FOLDER=\"\"")
