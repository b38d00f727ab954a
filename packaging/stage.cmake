# cpack runs this on the installed files of each Linux package, before it packs them.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

# A machine where one has no root lacks Zydis and CivetWeb, and may have older releases of the rest.
# The C library stays the system's, because the agent shares it with the target.
function(bundle_libraries)
    file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${prefix}/${CPACK_HOTSPUR_BINDIR}/hotspur
        RESOLVED_DEPENDENCIES_VAR libraries
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
    foreach(library ${libraries})
        get_filename_component(name ${library} NAME)
        configure_file(${library} ${prefix}/${CPACK_HOTSPUR_LIBRARY_FOLDER}/${name} COPYONLY)
    endforeach()
endfunction()

function(follow_debian_policy)
    set(doc ${prefix}/share/doc/hotspur)
    file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)

    file(READ ${doc}/LICENSE licence)
    file(WRITE ${doc}/copyright "${licence}\nhotspur includes works of others, under their own terms. "
        "THIRD-PARTY-NOTICES.txt,\nin this folder, names them and holds those terms.\n")
    string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
    file(WRITE ${doc}/changelog "hotspur (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
        "  * The changes are in the git history.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/lintian-overrides
        ${prefix}/share/lintian/overrides/hotspur COPYONLY)
    execute_process(COMMAND gzip -9n ${doc}/changelog ${prefix}/share/man/man1/hotspur.1
        COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(SIZE ${CPACK_HOTSPUR_PAGE_SCRIPT} script_size)
if(script_size EQUAL 0)
    message(WARNING "This package lacks the viewer's page. To add it, install Node.js and npm, run "
        "`cmake -B build` again, and build.")
endif()
if(CPACK_GENERATOR STREQUAL DEB)
    follow_debian_policy()
else()
    bundle_libraries()
endif()
# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
