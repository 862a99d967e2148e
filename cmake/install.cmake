# What `make install` and the packages hold. The man page and the completion scripts come from the program itself.
include(GNUInstallDirs)
install(TARGETS vblank)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
install(FILES README.md LICENSE TYPE DOC)

function(install_printed file)
    set(path ${CMAKE_BINARY_DIR}/share/${file})
    get_filename_component(folder ${file} DIRECTORY)
    add_custom_command(
        TARGET vblank POST_BUILD
        COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_BINARY_DIR}/share/${folder}
        COMMAND vblank ${ARGN} > ${path}
        VERBATIM)
    install(FILES ${path} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/${folder})
endfunction()

if(NOT CMAKE_CROSSCOMPILING AND NOT VBLANK_SANITIZE)
    install_printed(man/man1/vblank.1 man)
    install_printed(bash-completion/completions/vblank completion bash)
    install_printed(zsh/site-functions/_vblank completion zsh)
    install_printed(fish/vendor_completions.d/vblank.fish completion fish)
endif()
