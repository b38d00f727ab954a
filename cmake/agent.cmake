# The agent, which is loaded into other people's programs, and the header that talks to it.
# It links libc alone, is never sanitized, and cannot be unloaded, because threads end in it.
hotspur_sources(agent agent_sources)
add_library(hotspur-agent MODULE ${agent_sources})
target_include_directories(hotspur-agent PRIVATE src include)
target_compile_definitions(hotspur-agent PRIVATE HOTSPUR_VERSION="${PROJECT_VERSION}")
target_compile_options(hotspur-agent PRIVATE -O2 -fvisibility=hidden)
set(agent_folder .)
if(NOT WIN32)
    target_link_options(hotspur-agent PRIVATE -static-libgcc LINKER:-z,nodelete,-z,now,-z,defs)
    target_link_libraries(hotspur-agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    set(agent_folder lib/hotspur)
endif()
add_dependencies(hotspur hotspur-agent)

# The recorder looks beside itself, as in the build tree, and then where an install has it.
install(TARGETS hotspur-agent DESTINATION ${agent_folder})
file(RELATIVE_PATH agent_from_executable /${CMAKE_INSTALL_BINDIR} /${agent_folder})
target_compile_definitions(hotspur_capture PRIVATE
    HOTSPUR_AGENT_NAME="$<TARGET_FILE_NAME:hotspur-agent>"
    HOTSPUR_AGENT_FOLDER="${agent_from_executable}")

add_library(annotate INTERFACE)
target_include_directories(annotate INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(DIRECTORY include/hotspur DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/hotspur)
install(TARGETS annotate EXPORT hotspur)
install(EXPORT hotspur NAMESPACE hotspur:: FILE hotspur-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hotspur-config-version.cmake
    COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/hotspur-config-version.cmake DESTINATION ${package_folder})

set(pkgconfig_folder ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH include_from_pkgconfig /${pkgconfig_folder} /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(cmake/hotspur.pc.in hotspur.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hotspur.pc DESTINATION ${pkgconfig_folder})
