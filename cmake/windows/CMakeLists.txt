# Builds static Windows libraries from the Debian source packages that are unpacked in SOURCES.
# Their own build systems would take minutes to configure, and build much that is not needed.
cmake_minimum_required(VERSION 3.20)
project(hotspur_windows_libraries LANGUAGES C)
add_compile_options(-O2 -w -ffunction-sections)
file(WRITE ${PROJECT_BINARY_DIR}/config.h "")
include_directories(${PROJECT_BINARY_DIR})

# Lets pkg-config find the library NAME as MODULE.
function(describe module name)
    file(WRITE ${PROJECT_BINARY_DIR}/${module}.pc
        "Name: ${module}\nDescription:\nVersion: 0\nLibs: -L\${pcfiledir}/.. -l${name}\n")
    install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION lib/pkgconfig)
endfunction()

# FILES (patterns), HEADERS and INCLUDES lie in the package's folder.
function(library name package)
    cmake_parse_arguments(its "" "MODULE" "FILES;HEADERS;INCLUDES;DEFINES" ${ARGN})
    foreach(paths its_FILES its_HEADERS its_INCLUDES)
        list(TRANSFORM ${paths} PREPEND ${SOURCES}/${package}/)
    endforeach()
    file(GLOB files ${its_FILES})
    add_library(${name} STATIC ${files})
    target_include_directories(${name} PRIVATE ${its_INCLUDES})
    target_compile_definitions(${name} PRIVATE ${its_DEFINES})
    install(TARGETS ${name})
    install(FILES ${its_HEADERS} DESTINATION include)
    if(its_MODULE)
        describe(${its_MODULE} ${name})
    endif()
endfunction()

library(sqlite3 sqlite3 MODULE sqlite3 FILES sqlite3.c HEADERS sqlite3.h
    DEFINES SQLITE_OMIT_LOAD_EXTENSION SQLITE_ENABLE_MATH_FUNCTIONS SQLITE_ENABLE_COLUMN_METADATA)
target_compile_options(sqlite3 PRIVATE -O1) # A third of the time of -O2.

library(zstd libzstd MODULE libzstd FILES lib/common/*.c lib/compress/*.c lib/decompress/*.c
    HEADERS lib/zstd.h lib/zstd_errors.h
    DEFINES ZSTD_DISABLE_ASM ZSTD_NO_TRACE XXH_NAMESPACE=ZSTD_)
# The slow compression levels, which no result uses, are most of the code.
set_source_files_properties(${SOURCES}/libzstd/lib/compress/zstd_lazy.c
    ${SOURCES}/libzstd/lib/compress/zstd_opt.c PROPERTIES COMPILE_DEFINITIONS ZSTD_NO_INLINE)

library(deflate libdeflate MODULE libdeflate FILES lib/*.c lib/x86/*.c HEADERS libdeflate.h
    INCLUDES .)

library(md libmd MODULE libmd FILES src/md5.c src/sha1.c src/sha2.c
    HEADERS include/md5.h include/sha1.h include/sha2.h INCLUDES include)

library(civetweb civetweb FILES src/civetweb.c HEADERS include/civetweb.h INCLUDES include
    DEFINES NO_SSL NO_CGI NO_FILES NO_CACHING NDEBUG)

# libiberty also has the POSIX regular expressions that Windows lacks.
library(iberty libiberty
    FILES libiberty/cp-demangle.c libiberty/rust-demangle.c libiberty/safe-ctype.c libiberty/regex.c
    HEADERS include/xregex2.h INCLUDES include
    DEFINES STDC_HEADERS HAVE_STDLIB_H HAVE_STRING_H HAVE_LIMITS_H HAVE_UINTPTR_T REGEX_MALLOC)
install(FILES ${SOURCES}/libiberty/include/xregex.h DESTINATION include RENAME regex.h)
foreach(header demangle libiberty ansidecl)
    install(FILES ${SOURCES}/libiberty/include/${header}.h DESTINATION include/libiberty)
endforeach()

# Zydis needs only the headers of Zycore, which are the same on every system.
file(COPY /usr/include/Zycore DESTINATION ${PROJECT_BINARY_DIR})
library(Zydis zydis FILES src/*.c INCLUDES include src
    DEFINES ZYDIS_STATIC_BUILD ZYCORE_STATIC_BUILD NDEBUG)
install(DIRECTORY ${SOURCES}/zydis/include/Zydis /usr/include/Zycore DESTINATION include)

# Debian has zlib for MinGW.
describe(zlib z)

# The constants of the two file formats.
file(READ /usr/include/elf.h elf_header)
string(REGEX REPLACE "#include <(bits/|features)[^>]*>" "" elf_header "${elf_header}")
file(WRITE ${PROJECT_BINARY_DIR}/elf.h "${elf_header}")
install(FILES ${PROJECT_BINARY_DIR}/elf.h /usr/include/dwarf.h DESTINATION include)
