# Adds a target that writes generated/OUTPUT, which lists each file of a folder as {"stem", "text"}.
function(pinnace_embed target output folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*)
  set(output ${PROJECT_BINARY_DIR}/generated/${output})
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DFILES=${files}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  add_custom_target(${target} DEPENDS ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(file ${FILES})
    cmake_path(GET file STEM stem)
    file(READ ${file} text)
    string(APPEND entries "{\"${stem}\", R\"source(${text})source\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${entries}")
endif()
