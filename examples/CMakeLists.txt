# `./run` without arguments profiles this example.
add_executable(split split.c)

foreach(annotated game fibers)
    add_executable(${annotated} ${annotated}.c)
    target_link_libraries(${annotated} PRIVATE annotate)
endforeach()

add_executable(contention contention.c)
target_link_options(contention PRIVATE -pthread)
add_executable(hazards hazards.c)
target_link_libraries(hazards PRIVATE Threads::Threads)
