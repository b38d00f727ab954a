# The viewer's page, as the files in HOTSPUR_UI_FILES. They are empty if it cannot be built.
set(ui_folder ${PROJECT_BINARY_DIR}/ui)
set(HOTSPUR_UI_FILES ${ui_folder}/index.html ${ui_folder}/app.js ${ui_folder}/app.css
    ${ui_folder}/licences.txt)

# Configuring again gives a page that could not be built another try.
if(EXISTS ${ui_folder}/app.js)
    file(SIZE ${ui_folder}/app.js script_size)
    if(script_size EQUAL 0)
        file(REMOVE ${HOTSPUR_UI_FILES})
    endif()
endif()

file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/ui/src/*)
set(ui_script ${PROJECT_SOURCE_DIR}/cmake/build_ui.cmake)
add_custom_command(
    OUTPUT ${HOTSPUR_UI_FILES}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}/ui -DOUTPUT=${ui_folder} -P ${ui_script}
    DEPENDS ${ui_sources} ${ui_script} ui/package-lock.json ui/tsconfig.json
    COMMENT "Building the viewer's page"
    VERBATIM)
add_custom_target(hotspur_ui ALL DEPENDS ${HOTSPUR_UI_FILES})
