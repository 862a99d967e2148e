# What `make install` and the packages hold. The man page and the completion scripts come from the program itself.
include(GNUInstallDirs)
install(TARGETS vblank)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Where the tarball has its libraries. The old kind of search path holds for their own dependencies too.
    set_target_properties(vblank PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/vblank")
    target_link_options(vblank PRIVATE -Wl,--disable-new-dtags)
endif()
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
