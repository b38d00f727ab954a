# Each unit/*_test.c is one cmocka program. The other sources there are fixtures that all share.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB fixtures CONFIGURE_DEPENDS unit/*.[ch])
list(FILTER fixtures EXCLUDE REGEX "_test\\.c$")
if(HOTSPUR_THREADS)
    list(FILTER unit_tests INCLUDE REGEX "/(${HOTSPUR_THREADED_TESTS})_test\\.c$")
endif()

add_library(test_fixtures STATIC ${fixtures})
target_link_libraries(test_fixtures PUBLIC ${HOTSPUR_LAYERS} PkgConfig::cmocka PkgConfig::libdw)

foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_fixtures)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

add_executable(address_result tools/address_result.c)
target_link_libraries(address_result PRIVATE ${HOTSPUR_LAYERS})

add_executable(burst_oracle tools/burst_oracle.c)
target_link_libraries(burst_oracle PRIVATE ${HOTSPUR_LAYERS})
