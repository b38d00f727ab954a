# What is installed beside the program, and `cpack`: a .deb and a .tar.gz, or for Windows a .zip.
set(packaging ${PROJECT_SOURCE_DIR}/packaging)
set(generated ${PROJECT_BINARY_DIR}/packaging)

install(FILES LICENSE README.md ARCHITECTURE.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN CMakeLists.txt EXCLUDE)

set(notices ${generated}/THIRD-PARTY-NOTICES.txt)
execute_process(COMMAND gcc -dumpversion OUTPUT_VARIABLE gcc_version OUTPUT_STRIP_TRAILING_WHITESPACE)
add_custom_command(
    OUTPUT ${notices}
    COMMAND ${CMAKE_COMMAND} -DSYSTEM=${CMAKE_SYSTEM_NAME} -DGCC_VERSION=${gcc_version}
        -DVIEWER_LICENCES=${ui_folder}/licences.txt -DOUTPUT=${notices} -P ${packaging}/notices.cmake
    DEPENDS ${packaging}/notices.cmake ${ui_folder}/licences.txt
    COMMENT "Gathering the third-party notices"
    VERBATIM)
add_custom_target(hotspur_notices DEPENDS ${notices})
add_dependencies(hotspur_notices hotspur_ui)
add_dependencies(hotspur hotspur_notices)
install(FILES ${notices} DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_STRIP_FILES ON)
if(WIN32)
    set(CPACK_GENERATOR ZIP)
    include(CPack)
    return()
endif()

add_executable(hotspur-reference
    ${packaging}/reference.c ${packaging}/man_page.c ${packaging}/completions.c)
target_link_libraries(hotspur-reference PRIVATE hotspur_commands)
target_link_options(hotspur-reference PRIVATE -s) # Links in half the time.
set_target_properties(hotspur-reference PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${generated})
set(reference_files ${generated}/hotspur.1 ${generated}/hotspur ${generated}/_hotspur)
add_custom_command(
    OUTPUT ${reference_files}
    COMMAND ${CMAKE_COMMAND} -DREFERENCE=$<TARGET_FILE:hotspur-reference> -DVERSION=${PROJECT_VERSION}
        -DOUTPUT=${generated} -P ${packaging}/reference.cmake
    DEPENDS hotspur-reference ${packaging}/reference.cmake ${packaging}/hotspur.1
        ${packaging}/words.sh ${packaging}/completion.bash ${packaging}/completion.zsh
    COMMENT "Writing the man page and the completions"
    VERBATIM)
add_custom_target(hotspur_reference_files DEPENDS ${reference_files})
add_dependencies(hotspur hotspur_reference_files)
install(FILES ${generated}/hotspur.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/hotspur DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_hotspur DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# The tarball's libraries lie beside the agent. Unlike a RUNPATH, an RPATH goes before whatever older
# copies a cluster's modules have put in LD_LIBRARY_PATH.
set_target_properties(hotspur PROPERTIES INSTALL_RPATH $ORIGIN/${agent_from_executable}
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(hotspur PRIVATE LINKER:--disable-new-dtags)
set(CPACK_HOTSPUR_BINDIR ${CMAKE_INSTALL_BINDIR})
set(CPACK_HOTSPUR_LIBRARY_FOLDER ${agent_folder})
set(CPACK_HOTSPUR_PAGE_SCRIPT ${ui_folder}/app.js)
set(CPACK_PRE_BUILD_SCRIPTS ${packaging}/stage.cmake)

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
    list(PREPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME hotspur-${PROJECT_VERSION}-linux-x86_64)
# Debian's tools need an address, and the project has none.
set(CPACK_PACKAGE_CONTACT "The hotspur authors <nobody@hotspur.invalid>"
    CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "CPU profiler that needs no driver and no root")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"hotspur shows where time goes by function, call stack, source line,
instruction, thread, fiber and ITT task, in the terminal or in a browser.
It also explains waiting, and finds memory hazards without hardware counters.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
# The two libraries are loaded on demand, for the names of hardware events and for debug files.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libpfm4)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, libc6-dbg, xdg-utils, sensible-utils")
include(CPack)
