# pasmo cannot read a string's characters, so ca65 turns the pictures into tiles for it to include.
function(add_sega_demo file machine)
    set(folder ${CMAKE_CURRENT_LIST_DIR}/demo)
    set(work ${ROM_DIR}/${machine}-graphics)
    file(MAKE_DIRECTORY ${work})
    add_custom_command(
        OUTPUT ${work}/graphics.bin
        COMMAND ${CA65} -I ${DEMO_COMMON} -D ${machine} -o ${work}/graphics.o ${folder}/graphics.s
        COMMAND ${LD65} -t none -o ${work}/graphics.bin ${work}/graphics.o
        DEPENDS ${folder}/graphics.s ${DEMO_COMMON_FILES}
        VERBATIM)
    add_pasmo_rom(${file} demo/${machine}.asm -I ${work} -I ${DEMO_COMMON})
    add_custom_command(OUTPUT ${ROM_DIR}/${file} APPEND DEPENDS ${work}/graphics.bin)
endfunction()

add_sega_demo(sms-demo.sms sms)
add_sega_demo(gg-demo.gg gg)
add_sega_demo(sg1000-demo.sg sg1000)
