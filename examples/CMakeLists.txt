# `./run` without arguments profiles this example.
add_executable(split split.c)
