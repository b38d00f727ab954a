# A script that writes the third-party notices to OUTPUT, for the SYSTEM Linux or Windows. The terms
# are those of the installed Debian packages, and of the npm packages in VIEWER_LICENCES.
cmake_minimum_required(VERSION 3.20)

# Each is "NAME|DEBIAN PACKAGE|HOW IT IS USED".
if(SYSTEM STREQUAL Windows)
    set(linked "linked in")
    set(archived "linked in")
    set(works
        "zlib|libz-mingw-w64-dev|linked in"
        "MinGW-w64's runtime and winpthreads|mingw-w64-common|linked in, also in the agent"
        "GCC's runtime|gcc-mingw-w64-base|linked in, also in the agent")
else()
    set(linked "a shared library, of which the tarball has a copy")
    set(archived "linked in or, if the build chose so, ${linked}")
    set(works
        "zlib|zlib1g-dev|${archived}"
        "liblzma|liblzma-dev|${archived}"
        "libpfm|libpfm4-dev|its header, and the system's library is loaded if it is there"
        "GCC's runtime|libgcc-${GCC_VERSION}-dev|linked in, also in the agent")
endif()
list(PREPEND works
    "CivetWeb|libcivetweb-dev|${linked}"
    "libdeflate|libdeflate-dev|${archived}"
    "libmd|libmd-dev|${archived}"
    "SQLite|libsqlite3-dev|${archived}"
    "Zstandard|libzstd-dev|${archived}"
    "Zydis|libzydis-dev|${linked}"
    "Zycore|libzycore-dev|its headers"
    "libiberty|libiberty-dev|linked in"
    "elfutils|libdw-dev|the constants of dwarf.h"
    "The GNU C Library|libc6-dev|the constants of elf.h, and on Linux the system's libc")

set(rule "================================================================================")
foreach(work ${works})
    string(REPLACE "|" ";" fields "${work}")
    list(POP_FRONT fields name package use)
    string(APPEND overview "- ${name}: ${use}\n")
    set(copyright /usr/share/doc/${package}/copyright)
    if(EXISTS ${copyright})
        file(READ ${copyright} terms)
        execute_process(COMMAND dpkg-query --show "--showformat=\${source:Package} \${source:Version}\n"
            ${package} OUTPUT_VARIABLE source)
        string(REGEX MATCH "^[^\n]*" source "${source}") # One line for each architecture.
        set(terms "Its source is Debian's source package ${source}.\n\n${terms}")
    else()
        list(APPEND unknown ${name})
        set(terms "Its terms were not found on the machine that built this copy.\n")
    endif()
    string(APPEND sections "\n${rule}\n${name}\n${rule}\n\n${terms}")
endforeach()
if(unknown)
    list(JOIN unknown ", " unknown)
    message(WARNING "The notices lack the terms of ${unknown}, which they take from Debian's "
        "packages. Add them to ${OUTPUT} before you pass this build on.")
endif()

file(READ ${VIEWER_LICENCES} terms)
string(APPEND sections "\n${rule}\nThe viewer\n${rule}\n\n${terms}")

# Debian's files only point to the long licences, which another system does not have.
file(GLOB licences /usr/share/common-licenses/*)
foreach(licence ${licences})
    if(sections MATCHES "${licence}[^-.0-9]|${licence}\\.[^0-9]")
        file(READ ${licence} terms)
        string(APPEND texts "\n${rule}\n${licence}\n${rule}\n\n${terms}")
    endif()
endforeach()

file(WRITE ${OUTPUT} "hotspur includes or links these works of others. Their terms follow, as their "
    "packages state them,\nalso for files of those packages that hotspur does not use.\n\n"
    "${overview}- The viewer's npm packages: bundled in its page\n${sections}${texts}")
