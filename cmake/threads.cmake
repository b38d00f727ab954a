# How the layers are compiled for ThreadSanitizer. Warnings are left to the plain build.
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O1 -g1")
target_compile_options(hotspur_options INTERFACE -w -fsanitize=thread)
target_link_options(hotspur_options INTERFACE -fsanitize=thread)

# The unit tests that reach a second thread.
set(HOTSPUR_THREADED_TESTS "cache|many_blocks|query|store|timeline")
