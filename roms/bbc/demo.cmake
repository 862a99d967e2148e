include(${CMAKE_CURRENT_LIST_DIR}/../common/common.cmake) # folders are read in the order of their names
add_ca65_rom(bbc-demo.rom demo/main.s mos.cfg -I ${DEMO_COMMON})
add_custom_command(OUTPUT ${ROM_DIR}/bbc-demo.rom APPEND DEPENDS ${DEMO_COMMON_FILES})
