# A script that bundles the page in SOURCE into OUTPUT, where it also installs what that needs.
set(packages ${OUTPUT}/packages)

function(leave_page_out reason)
    message(WARNING "hotspur is built without the viewer's page, because ${reason}\n"
        "To add it, install Node.js and npm, run `cmake -B build` again, and build.")
    foreach(name index.html app.js app.css licences.txt)
        file(WRITE ${OUTPUT}/${name} "")
    endforeach()
endfunction()

find_program(node node)
find_program(npm npm)
if(NOT node OR NOT npm)
    leave_page_out("node or npm is not on the PATH.")
    return()
endif()

file(SHA256 ${SOURCE}/package-lock.json lock_hash)
set(installed ${packages}/node_modules/.installed-${lock_hash})
if(NOT EXISTS ${installed})
    file(COPY ${SOURCE}/package.json ${SOURCE}/package-lock.json DESTINATION ${packages}
        NO_SOURCE_PERMISSIONS)
    execute_process(
        COMMAND ${npm} ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund
            --fetch-retries=1 --fetch-retry-mintimeout=1000 --fetch-timeout=30000
        WORKING_DIRECTORY ${packages} TIMEOUT 180
        RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
    if(NOT status EQUAL 0)
        leave_page_out("npm could not install its packages:\n${errors}")
        return()
    endif()
    file(TOUCH ${installed})
endif()

set(ENV{NODE_PATH} ${packages}/node_modules)
execute_process(
    COMMAND ${packages}/node_modules/.bin/esbuild app=src/app.tsx app=src/styles/app.css
        --bundle --minify --loader:.woff2=dataurl --target=es2022 --log-level=warning --outdir=${OUTPUT}
        "--banner:js=/*! Includes Preact: see licences.txt */"
        "--banner:css=/*! Includes Inter: see licences.txt */"
    WORKING_DIRECTORY ${SOURCE}
    COMMAND_ERROR_IS_FATAL ANY)
file(READ ${SOURCE}/src/index.html page)
file(WRITE ${OUTPUT}/index.html "${page}")
file(WRITE ${OUTPUT}/licences.txt "The viewer of hotspur includes these works of others.\n")
foreach(package preact @fontsource-variable/inter)
    file(READ ${packages}/node_modules/${package}/LICENSE licence)
    file(APPEND ${OUTPUT}/licences.txt "\n======== ${package} ========\n\n${licence}")
endforeach()
file(TOUCH ${OUTPUT}/app.js ${OUTPUT}/app.css)
