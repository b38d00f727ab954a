# A script that writes the man page and the completions into OUTPUT, from the templates beside it and
# the tables that the program REFERENCE prints.
cmake_minimum_required(VERSION 3.20)

foreach(part man completions)
    execute_process(COMMAND ${REFERENCE} ${part} OUTPUT_VARIABLE ${part} COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# fill(TEMPLATE MARK TEXT OUT): puts TEXT in place of the line "# @MARK@".
function(fill template mark text out)
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${template} content)
    string(REGEX MATCH " *# @${mark}@\n" line "${content}")
    string(REPLACE "${line}" "${text}" content "${content}")
    set(${out} "${content}" PARENT_SCOPE)
endfunction()

fill(hotspur.1 TABLES "${man}" page)
string(TIMESTAMP DATE %Y-%m-%d UTC)
string(REPLACE @DATE@ ${DATE} page "${page}")
string(REPLACE @VERSION@ ${VERSION} page "${page}")
file(WRITE ${OUTPUT}/hotspur.1 "${page}")

fill(words.sh TABLES "${completions}" words)
fill(completion.bash WORDS "${words}" script)
file(WRITE ${OUTPUT}/hotspur "${script}")
fill(completion.zsh WORDS "${words}" script)
file(WRITE ${OUTPUT}/_hotspur "${script}")
