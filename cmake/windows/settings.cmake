# What differs on Windows. Every library is linked in, so the agent is the only DLL.
enable_language(RC)
add_compile_definitions(_WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD)
add_link_options(-static)
set(HOTSPUR_SYSTEM_LIBRARIES bcrypt ntdll iberty)
link_directories(${HOTSPUR_WINDOWS_LIBRARIES}/lib)
include_directories(SYSTEM ${HOTSPUR_WINDOWS_LIBRARIES}/include)

# The zip is one flat folder.
set(CMAKE_INSTALL_BINDIR .)
set(CMAKE_INSTALL_DOCDIR .)
